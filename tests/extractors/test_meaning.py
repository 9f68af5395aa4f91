import pytest

from habitus.extractors.compare.meaning import meaning_of
from habitus.extractors.compare.relating import relate


@pytest.mark.parametrize(
    ("first", "second", "relation"),
    [
        ("Never commit without asking", "Ask me before you commit", "same"),
        ("Use tabs for indentation", "Use spaces for indentation", "opposes"),
        ("Always add comments", "Never add comments to tests", "unsure"),
        ("Always use tabs", "Always use spaces in YAML", "unsure"),
        ("Always use npm, and run the linter before a commit", "Always use pnpm", "unsure"),
        ("Never commit without asking", "Never push without asking", None),
        ("Never drop empty rows", "Always drop empty rows", "opposes"),
        ("Always write release notes", "Never write release notes", "opposes"),
        ("Always add notes", "Never add notes", "opposes"),
        ("Always commit before testing", "Always test before committing", "opposes"),
        ("Always write tests", "Always run tests", None),
        ("Always store dates in UTC", "Always show dates in local time", None),
        ("Always delete branches after merging", "Never merge branches", "unsure"),
        ("Always use Markdown for docs", "Always use LaTeX for papers", None),
        ("Always back up Postgres", "Always back up MongoDB", None),
        ("Always keep old branches", "Always delete old branches", "opposes"),
        ("Always ask before dropping a table", "I prefer tables", None),
        ("We moved from Heroku to Railway", "We deploy on Railway", "same"),
        ("", "...", None),
    ],
)
def test_relations_need_no_cosine(first, second, relation):
    assert relate(meaning_of(first), meaning_of(second), None) == relation
