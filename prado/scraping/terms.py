"""What the operator is told before a scrape, and when the site turns one away."""

TERMS = """\
PRADO belongs to the Council of the European Union, and the Council's general permission to \
reproduce its website does not cover it. Its material may be collected only for official, \
non-commercial use. Any other use or copy needs leave from the Council's General Secretariat, and \
passing it on, framing it or mirroring it needs that leave in writing beforehand. Rights notices \
must stay intact.

This summarises the 2017 edition of the Council's copyright notice. The current notice decides: \
https://www.consilium.europa.eu/en/about-site/copyright/

By accepting, you confirm that your use is within those terms."""

OTHER_WAYS = """\
What was stored so far is kept. There are other ways to fill the catalog, all through \
import_catalog or the catalog's upload page:
- PRADO pages that you open in your browser and save (complete, or as MHTML);
- a folder of your own reference pictures;
- a catalog archive from another idcurate (export_catalog)."""

CHALLENGED = f"""\
The site refuses automated access: it answered with a challenge page (a browser check), and \
idcurate does not work around that. {OTHER_WAYS}"""
