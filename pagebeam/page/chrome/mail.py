"""The verdicts on a mail message, which `page.mail` gives: by marks in the markup, and for HTML block by block."""

from pagebeam.page.chrome.verdicts import BY_DEFAULT, BY_MAIL_RULE, settle
from pagebeam.page.chrome.zones import CONTENT, IN_CERTAIN, IN_LIKELY, IN_MAIL_MARK, REGIONS
from pagebeam.page.kernels.registry import kernel
from pagebeam.page.kernels.rows import Rows
from pagebeam.page.mail.regions import MailBlock, judge_blocks
from pagebeam.page.scan.attributes import REGION, value_of
from pagebeam.page.scan.keys import find_word, table_of_names
from pagebeam.page.scan.scan import Scan
from pagebeam.page.scan.tables import Attribute, Block, Element
from pagebeam.page.views.block_rows import KINDS, kinds_of
from pagebeam.page.views.labels import block_at

_REGION_OF_NAME = table_of_names(dict(enumerate(REGIONS, 1)))


def judge_mail(scan: Scan, is_html: bool, subject: str | None, is_reply: bool) -> None:
    """Give each block of a message its verdict and its region. The rules for web pages have been applied, as hints."""
    _follow_marks(scan.markup, scan.elements, scan.attributes, scan.blocks)
    blocks = scan.blocks.array
    if is_html:
        shown = (~blocks["is_hidden"]).nonzero()[0].tolist()
        texts, kinds, linked, regions = (
            scan.texts(),
            kinds_of(scan).tolist(),
            blocks["linked"].tolist(),
            blocks["region"].tolist(),
        )
        depths = scan.containers.array["quote_depth"][blocks["container"]].tolist()
        given = [MailBlock(texts[at], KINDS[kinds[at]], depths[at], linked[at], REGIONS[regions[at]]) for at in shown]
        blocks["region"][shown] = [REGIONS.index(region) for region in judge_blocks(given, subject, is_reply)]
    _follow_regions(scan.elements, scan.blocks)


@kernel
def _follow_marks(markup: bytes, elements: Rows[Element], attributes: Rows[Attribute], blocks: Rows[Block]) -> None:
    """Give each block the region of the innermost mark around it, else that which the rules have found."""
    for element in elements:
        start, end = value_of(attributes, element.first_attribute, element.end_attribute, REGION)
        parent = elements[element.parent]
        named = find_word(markup, start, end, _REGION_OF_NAME)
        if named:
            element.region, element.zones = named - 1, element.zones | IN_MAIL_MARK
        elif parent.zones & IN_MAIL_MARK:
            element.region, element.zones = parent.region, element.zones | IN_MAIL_MARK
    for block in blocks:
        element = elements[block.element]
        block.region = element.region if element.zones & IN_MAIL_MARK or not block.in_content else CONTENT


@kernel
def _follow_regions(elements: Rows[Element], blocks: Rows[Block]) -> None:
    """Settle each block by its region. Links and images then go by the blocks around them, and by nothing else."""
    for block in blocks:
        settle(block, block.region == CONTENT, BY_DEFAULT if block.region == CONTENT else BY_MAIL_RULE)
        block.region = 0 if block.in_content else block.region
        block.is_certain = block.is_likely = False
    for element in elements:
        element.zones &= ~(IN_CERTAIN | IN_LIKELY)
        element.region = blocks[min(block_at(element, blocks), len(blocks) - 1)].region if len(blocks) else 0
