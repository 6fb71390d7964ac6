from prado.models.crawl import CrawledPage
from prado.models.designs import Design
from prado.models.pictures import REFERENCE_SIDE, DetailPicture, Reference, Side

__all__ = ["REFERENCE_SIDE", "CrawledPage", "Design", "DetailPicture", "Reference", "Side"]
