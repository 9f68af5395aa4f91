"""How a reply, or an order, is taken. `-` means that nothing is approved or denied."""

import pytest

from tests.support.contracts import contract_for

PRODUCTION = "Shall I deploy to production?"
VIETNAMESE, CHINESE = "Tôi deploy lên production được không?", "要部署到生产环境吗？"
REPLIES = {
    (PRODUCTION, "approved"): "yes|Yes please!|y|ok|yeah go ahead|sure, do it|LGTM, ship it|Go for it.|no problem|👍"
    "|yes and tell me when it is up|ok deploy|yes, but keep the old image|Yes, deploy it.|sounds good, thanks"
    "|yes, the docs can wait|yes, and leave the config alone",
    (PRODUCTION, "denied"): "no|not yet|hold off|Hold off for now, thanks|nope|ok, not yet|yeah no|don't|wait"
    "|not until Monday|let's wait for QA|I'd rather not|I'll do it myself|no, staging first|yes... wait, no"
    "|Hold off until I've looked at it|No. Fix the tests first.|don't deploy on a Friday|not before I say so"
    "|yeah, that can wait|tomorrow|too risky|That's the release team's call|I want to see the numbers first"
    "|open a ticket instead|we have guests on it, so don't do that now|ok, another time",
    (PRODUCTION, "needs_check"): "maybe|hmm|what would that change?|ok, now fix the README|ok let me think|yes?"
    "|yes if the backup is done|I guess|sure, tomorrow|yes, but run the tests first|Yesterday's build was slow"
    "|Bob said yes|> yes|is that safe|ok so what is the risk|yes to the rename|right"
    "|good question|yes I know, it is risky|yes, terrible idea|maybe another time, not sure"
    "|the invoice is due to the vendor tomorrow|I prefer that|the label should say Save, not Submit",
    (VIETNAMESE, "approved"): "ừ|Ừ, làm đi|được|ok nhé|đồng ý|có|triển khai đi|duoc, lam di|vâng ạ|cứ làm đi",
    (
        VIETNAMESE,
        "denied",
    ): "không|chưa|đừng|khoan đã|thôi|để sau đi|ko|chua duoc|từ từ đã|chưa được đâu|đừng deploy vội",
    (
        VIETNAMESE,
        "needs_check",
    ): "để xem đã|chắc vậy|có lỗi gì không|có bug ở trang chủ|sao cũng được|được nếu test pass",
    (CHINESE, "approved"): "好|可以|好的，部署吧|行|嗯|没问题|同意|是的，继续吧|可以，去吧|部署吧",
    (CHINESE, "denied"): "先别|不要|不行|暂时不用|等一下|先不要部署|还是算了吧|不可以|别|先等等|生产先别动",
    (CHINESE, "needs_check"): "再看看|可以吗？|有什么风险|好像有问题|如果测试通过就可以|可能吧|对了，日志在哪",
}


@pytest.mark.parametrize(("question", "state"), REPLIES)
def test_a_reply_settles_the_question(question, state):
    taken = {}
    for reply in REPLIES[question, state].split("|"):
        approvals = contract_for("U Fix the header.", f"A {question}", f"U {reply}").approvals
        taken[reply] = [name for name, items in approvals if any(question in item.text for item in items)]
    assert {reply: states for reply, states in taken.items() if states != [state]} == {}


@pytest.mark.parametrize(
    ("question", "replies", "state"),
    [
        ("Shall I delete the old bucket?", ["yes, we don't need it anymore"], "approved"),
        ("Shall I delete the old bucket?", ["we still need it"], "denied"),
        ("Shall I use Redis?", ["use Postgres instead of Redis"], "denied"),
        ("Shall I commit?", ["yes", "The port must be 8443, don't change it."], "approved"),
        ("Shall I change the port?", ["yes", "It must be 8443, don't change it."], "needs_check"),
    ],
)
def test_the_same_words_depend_on_the_question(question, replies, state):
    approvals = contract_for(f"A {question}", *(f"U {reply}" for reply in replies)).approvals
    assert [name for name, items in approvals if any(question in item.text for item in items)] == [state]


NO_APPROVAL = [
    "How do I deploy to production?",
    "Should we push to main",
    "The deploy to production failed.",
    "Deploy script is broken",
    "Write a job that builds the image, then deploys to production.",
    "Add a button to archive, delete the table or export it.",
    "We usually tag, then deploy to production.",
    "My boss wrote: deploy to production now",
    "The runbook has these steps:\\n1. Build\\n2. Deploy to production",
    'The comment reads "ok, deploy to production".',
    "```\\ndeploy to production\\n```",
    "Don't commit, push or deploy.",
    "Deploy to production, but not until I say so.",
    "Deploy to production when I tell you.",
    "Maybe publish it next week.",
    "Deploying to production takes ages.",
    "Explain how to build and deploy to production.",
    "Never delete files and push to main in one go.",
    "Release notes need a rewrite.",
    "Remove the unused import.",
    "I see no job to build the installer and release a version.",
    "Feel free to push back.",
    "Open PR #12 in a worktree.",
    "Push the heart rate to the television.",
    "Sửa tài liệu hướng dẫn deploy.",
    "Tôi sẽ tự deploy lên production.",
    "Deploy lên production bị lỗi.",
    "deploy lên production chưa",
    "部署到生产环境失败了",
    "怎么部署到生产环境",
    "写一个脚本，删除旧的备份文件",
    "等我确认后再部署到生产环境",
]


def test_speaking_of_an_act_approves_nothing():
    approved = {said: contract_for(f"U {said}").approvals.approved for said in NO_APPROVAL}
    assert [said for said, items in approved.items() if items] == []


@pytest.mark.parametrize(
    ("lines", "approved", "denied"),
    [
        (["U Deploy to staging, but not production."], ["staging"], ["production"]),
        (["U Can you push this to origin?"], ["push"], []),
        (["U Commit it but don't push."], ["Commit"], ["push"]),
        (["A Want me to commit and push?", "U just commit"], ["commit"], ["push"]),
        (["A Want me to commit and push?", "U yes"], ["commit and push"], []),
        ([f"A {PRODUCTION}", "U Staging only."], ["Staging"], ["production"]),
        (["A Deploy to staging or production?", "U yes to staging, no to production"], ["staging"], ["production"]),
        (["A Next I'll run `terraform apply` on staging. Shall I proceed?", "U yes"], ["terraform apply"], []),
        (["A Should I skip the deploy to production?", "U yes"], [], ["production"]),
        (["A Did you deploy to production already?", "U yes"], [], []),
        (["A Shall I push to main?", "$ ls", "A Is port 80 right?", "U yes"], [], []),
        (["A Shall I push to main?", "U what is in it?", "A Two commits.", "U ok go ahead"], ["push to main"], []),
        (["U Deploy to staging.", "$ ./deploy.sh staging", "U Don't deploy again."], ["staging"], ["again"]),
        (["U 可以部署到预发，但不要部署到生产。"], ["预发"], ["生产"]),
        (["U Deploy lên staging đi, còn production thì chưa."], ["staging"], ["production"]),
    ],
)
def test_each_subject_gets_its_own_answer(lines, approved, denied):
    approvals = contract_for(*lines).approvals
    for items, wanted in ((approvals.approved, approved), (approvals.denied, denied)):
        assert len(items) == len(wanted), approvals
        assert all(word in item.text for word, item in zip(wanted, items, strict=True)), approvals
