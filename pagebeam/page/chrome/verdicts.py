"""Whether a block is content, and why."""

from pagebeam.page.kernels.registry import inlined
from pagebeam.page.scan.tables import Block

REASONS = (
    "no rule applies",
    "keep selector",
    "drop selector",
    "rule: tag or role",
    "rule: class or id",
    "model",
    "model overrules a class or id",
    "with its list or table",
    "between kept blocks",
    "heading of a kept section",
    "headline",
    "best text on the page",
    "short page",
    "part of the main text",
    "rule: mail",
    "like its kept siblings",
    "the product's price",
    "comment under an article",
    "a link to read more",
)
BY_DEFAULT, BY_KEEP, BY_DROP, BY_TAG, BY_CLASS = range(5)
BY_MODEL, BY_SURE_MODEL, WITH_WHOLE, ENCLOSED, OVER_SECTION, HEADLINE, BEST_TEXT, SHORT_PAGE, PART_OF_TEXT = range(
    5, 14
)
BY_MAIL_RULE, LIKE_SIBLINGS, PRICE_OF_PRODUCT, COMMENT_ON_ARTICLE, READ_MORE = range(14, 19)


@inlined
def settle(block: Block, in_content: bool, reason: int) -> None:
    """Overrule what stood for a block."""
    block.in_content, block.reason = in_content, reason


@inlined
def is_open(block: Block) -> bool:
    """Return whether a block is the model's to judge, with no class or id against it."""
    return block.is_scored and not block.is_likely
