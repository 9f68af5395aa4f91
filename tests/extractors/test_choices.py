import pytest

from habitus.extractors.detect.choices import chosen_option

LIST = "Three ways:\n1. **Polling** - simple\n2. **Server-sent events**: one way\n3. WebSockets (two way)\nWhich one?"


@pytest.mark.parametrize(
    ("said", "before", "option"),
    [
        ("Go with the second one", LIST, "Server-sent events"),
        ("option 3", LIST, "WebSockets"),
        ("let's do the last one", LIST, "WebSockets"),
        ("option B", "Option A: keep Flask. Option B: move to FastAPI.", "move to FastAPI"),
        ("the first", "We could use:\n- Redis\n- Memcached", "Redis"),
        ("chọn cách thứ hai", "Có hai cách:\n1. Dùng cookie\n2. Dùng JWT", "Dùng JWT"),
        ("用方案二", "方案一：轮询。方案二：长连接。", "长连接"),
        ("option 4", LIST, None),
        ("the second one", "...\n2. Redis\n3. Memcached", None),
        ("the second test fails", LIST, None),
        ("the second one is broken", LIST, None),
        ("the second one", "Done.", None),
    ],
)
def test_the_option_is_named(said, before, option):
    assert chosen_option(said, before) == option
