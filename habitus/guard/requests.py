"""Whether the person has just asked for the very thing that a check would stop.

A mention is no request: "why did you use npm?" and "the last commit broke it" let nothing through.
"""

from __future__ import annotations

from habitus.guard.checks import Check
from habitus.guard.matching import fits_command, fits_path
from habitus.guard.steps import steps_of_call


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_NEGATIONS = _set(
    "no not never dont cannot cant wont shouldnt without stop avoid instead rather than before why "
    "đừng không ko k khong chưa cấm khỏi khoan trước sao thay 不 别 勿 禁 没 甭 前"
)
_JOINERS = _set("and then also but so và rồi xong nhưng roi va 并 且 后 再")
_LEAD_INS = _set(
    "please pls plz now ok okay yes yeah sure good great just go ahead can could would will you u may lets let us i we "
    "want need to should feel free time its fine it is this once for finally first next do a an the new git run use "
    "using with make create open start try execute update "
    "hãy hay giúp giùm cứ bạn em anh mình tôi cho giờ bây thì được phép lần này dùng xài chạy tạo luôn thử nhờ"
)
_NOUN_SIGNS = _set("a an the this i we")
_ORDERS = _set("do run use make create open start try execute update want need can")
_STATEMENTS = _set(
    "is are was were has had isnt doesnt didnt failed fails failing broke broken keeps seems message messages history "
    "hash log notification notifications button script err error warn later tomorrow myself bị lỗi sau "
    "信 记 历 按 的 失 报 了 过 时"
)
"""After a word such as `commit`, these show that it is talked about and not asked for."""
_REPORTING = _set("when if after did ill khi nếu 我")
_QUESTIONS = ("为什么", "什么", "怎么", "如何", "是否", "我自己", "我来", "我会")
_CHANGING = _set(
    "edit update change add set put fix write create modify replace rename move bump regenerate remove delete rm clean "
    "cleanup commit sửa thêm xóa xoá cập đổi ghi tạo 改 加 删 写 更 建 清 交"
)
_RUNNING = _set("run execute chạy 行 跑")
_YES = _set("yes y yeah yep yup có ừ ừm uh vâng dạ 是 对 要")
_AGREEING = _YES | _set(
    "ok okay oke sure please pls go ahead do it that approved approve confirmed fine lgtm proceed thanks "
    "được đồng ý đi nhé làm luôn 好 的 可 以 行 吧 确 认 同 意 嗯"
)
_CARRYING_ON = _AGREEING | _set("continue on keep going retry again try tiếp tục 继 续")
_OFFERING = _set("shall me like ready sound sounds không 我 现 現 在 做 吗 嗎 开 開 始")
_LONGEST = 4000


def requested(checks: list[Check], prompt: str) -> list[Check]:
    clauses = _clauses(prompt)
    return [check for check in checks if _is_requested(check, clauses)]


def _is_requested(check: Check, clauses: list[list[str]]) -> bool:
    names = [_words(word) for word in check.words]
    for clause in clauses:
        if _spells_it_out(check, clause):
            return True
        for at, end in ((at, at + len(name)) for name in names for at in _places(name, clause, check)):
            before, after = clause[:at], clause[end:]
            if not _NEGATIONS.isdisjoint(before):
                continue
            before = before[max((n + 1 for n, word in enumerate(before) if word in _JOINERS), default=0) :]
            if check.kind not in ("program", "action"):
                if check.kind == "read" or not _CHANGING.isdisjoint(clause):
                    return True
            elif _STATEMENTS.isdisjoint(after[:1]) and _is_order(before, clause):
                return True
    return False


def is_offered(check: Check, reply: str) -> bool:
    """Whether the model's reply ends by asking whether to do it. "Shall I go ahead?" is about the lines before."""
    clauses = _clauses(reply[-400:].replace("？", "?").rpartition("?")[0])
    if clauses and not (_CARRYING_ON | _LEAD_INS | _OFFERING).issuperset(clauses[-1]):
        question = reply[-400:].replace("？", "?").rpartition("?")[0].replace("。", "\n").replace(". ", "\n")
        clauses = _clauses(question.rpartition("\n")[2])
    offers = (clause for clause in clauses if _NEGATIONS.isdisjoint(set(clause) - {"không", "不"}))
    return any(_places(_words(word), clause, check) for clause in offers for word in check.words)


def is_yes(prompt: str) -> bool:
    clauses = _clauses(prompt)
    words = [word for clause in clauses for word in clause]
    return bool(words) and (_AGREEING.issuperset(words) or (words[0] in _YES and _AGREEING.issuperset(clauses[0])))


def only_carries_on(prompt: str) -> bool:
    """Whether it adds nothing, so that the request before it still stands."""
    return _CARRYING_ON.issuperset(_words(prompt[:_LONGEST]))


def _spells_it_out(check: Check, clause: list[str]) -> bool:
    """Whether it says to run a command that the check would stop."""
    at = next((at for at, word in enumerate(clause) if word in _RUNNING), None)
    if at is None or not _NEGATIONS.isdisjoint(clause[:at]) or not _REPORTING.isdisjoint(clause[:at]):
        return False
    steps = steps_of_call("command", " ".join(clause[at + 1 :]), "") if check.kind in ("program", "action") else []
    return any(fits_command(check, step, lambda _: "") for step in steps)


def _is_order(before: list[str], clause: list[str]) -> bool:
    if any(map(_is_chinese, clause)):
        return not any(question in "".join(clause) for question in _QUESTIONS)
    return _LEAD_INS.issuperset(before) and (_NOUN_SIGNS.isdisjoint(before) or not _ORDERS.isdisjoint(before))


def _places(name: list[str], words: list[str], check: Check) -> list[int]:
    if check.kind not in ("program", "action") and len(name) == 1:
        # `.env` stands for `.env.local` too.
        return [
            at
            for at, word in enumerate(words)
            if name[0] in word.split("/") or (f"{name[0]}." in word and fits_path(check, word, ""))
        ]
    return [at for at in range(len(words)) if words[at : at + len(name)] == name] if name[0] in words else []


def _clauses(prompt: str) -> list[list[str]]:
    """The words of each clause that the person wrote. What is fenced was pasted, as is a quote beside them."""
    prompt = prompt if len(prompt) < _LONGEST else f"{prompt[: _LONGEST // 2]}\n{prompt[-_LONGEST // 2 :]}"
    lines = "\n".join(prompt.split("```")[::2]).splitlines()
    own = [line for line in lines if line.strip() and not line.lstrip().startswith((">", "$"))]
    text = "\n".join(own or [line.lstrip("> ") for line in lines]) + " "
    for mark in (". ", ": ", "!", "?", ";", "。", "！", "？", "；", "："):
        text = text.replace(mark, "\n")
    clauses: list[list[str]] = []
    for sentence in text.splitlines():
        parts = list(filter(None, map(_words, sentence.replace("，", ",").split(","))))
        # In "don't commit, push or deploy" the first word covers the whole list.
        is_list = any("or" in part or "或" in part for part in parts[1:])
        clauses += [[word for part in parts for word in part]] if is_list else parts
    return clauses


def _words(text: str) -> list[str]:
    """In lower case, without the marks around them. Each Chinese character is a word."""
    spaced = text if text.isascii() else "".join(f" {char} " if _is_chinese(char) else char for char in text)
    words = (word.replace("'", "").replace("’", "").strip('`"()*,、“”') for word in spaced.lower().split())
    return [bare for word in words if (bare := word.lstrip("/@").rstrip(".?!") if word != "-" else "")]


def _is_chinese(word: str) -> bool:
    return "\u3400" <= word[0] <= "\u9fff"
