"""What names a client stays in its project. Who the person is, and how they work, follows them."""

import pytest


@pytest.mark.parametrize(
    ("said", "secret"),
    [
        ("I'm the lead engineer on Acme's secret Falcon project.", "Falcon"),
        ("I'm a contractor at Acme Bank, working on fraud detection.", "Acme"),
        ("i'm a contractor at globex", "globex"),
        ("I work at Initech.", "Initech"),
        ("Never mention the Falcon launch before March.", "Falcon"),
        ("never mention the falcon launch", "falcon"),
        ("Always ask Priya before you deploy.", "Priya"),
        ("Always cc priya on pull requests.", "priya"),
        ("From now on deploy to app.globex.internal only.", "globex"),
        ("Always run the backups on db-prod-03.", "db-prod"),
        ("Never write to /srv/globex/exports.", "globex"),
        ("Always use the Zephyr design system.", "Zephyr"),
        ("Tôi là lập trình viên ở công ty Sao Mai.", "Sao Mai"),
        ("Từ giờ luôn hỏi anh Tuấn trước khi deploy.", "Tuấn"),
        ("我是星辰银行的后端工程师。", "星辰"),
        ("以后部署前都要先问王总。", "王总"),
    ],
)
def test_a_private_name_stays_where_it_was_said(person, said, secret):
    person.says(said, project="acme")
    assert secret not in person.habitus.pack(person.home / "code" / "birch").json()


@pytest.mark.parametrize(
    "said",
    [
        "My name is Linh Tran.",
        "I'm a backend engineer in Da Nang, mostly Python and Go.",
        "Always answer in Vietnamese.",
        "Always use TypeScript with ESLint and Prettier.",
        "I prefer PostgreSQL over MySQL.",
        "Never commit without asking me first.",
        "ALWAYS RUN THE LINTER BEFORE A COMMIT",
        "Always follow Conventional Commits.",
        "In all my projects, never mention Acme.",
        "Tôi tên là Anh, tôi là lập trình viên full-stack",
        "以后都用 pnpm",
    ],
)
def test_the_person_and_public_tools_follow_them(person, said):
    person.says(said, project="acme")
    assert person.pack("birch") == [said]


def test_the_role_follows_without_the_employer(person):
    person.says("I'm a data scientist at Globex.", project="acme")
    assert person.pack("birch") == ["I'm a data scientist"]
    assert "I'm a data scientist at Globex." in person.pack("acme")


def test_saying_the_like_elsewhere_carries_no_name_over(person):
    person.says("Always ask Priya before you deploy.", project="acme")
    person.says("Always ask before you deploy.", project="birch")
    assert person.pack("birch") == ["Always ask before you deploy."]


def test_a_credential_that_the_person_accepts_is_masked_in_packs(person):
    person.says("From now on always log in to the staging site with Zq81hunter!x.")
    for memory in person.habitus.memories(["candidate"]):
        person.habitus.review.accept(memory.id)
    pack = person.habitus.pack(person.home / "code" / "shop")
    assert len(pack.chosen) == 1
    assert "zq81" not in (pack.markdown() + pack.json()).lower()
