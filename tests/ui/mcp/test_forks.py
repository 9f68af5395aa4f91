import json

import pytest

from tests.support.claude_log import Conversation
from tests.ui.mcp.test_server import call, client


@pytest.mark.slow
async def test_a_model_forks_only_within_the_current_project(habitus, home):
    shop, blog = (Conversation(home, name, "one") for name in ("shop", "blog"))
    shop.human("Add refunds to the checkout")
    blog.human("Write a post on refunds")
    habitus.syncing.read()
    async with client(shop.cwd) as session:
        assert [match["id"] for match in json.loads(await call(session, "fork_find", query="refunds"))["matches"]] == [
            shop.id
        ]
        assert "Add refunds to the checkout" in await call(session, "fork_start", id=shop.id)
        assert (await session.call_tool("fork_start", {"id": blog.id})).is_error
        assert [prompt.name for prompt in (await session.list_prompts()).prompts] == ["continue_from", "polish"]
