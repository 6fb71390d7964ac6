"""One folder per split and, inside it, one per class, as Keras and torchvision read them."""

import re

from labeler.exports.base import Writer
from labeler.exports.contents import Row


class ClassFolders(Writer):
    usage = (
        '`keras.utils.image_dataset_from_directory("train")` or '
        '`torchvision.datasets.ImageFolder("train")`. Every split has the same classes.'
    )

    def folder(self, row: Row) -> str:
        # A code holds no slash, but the issuer in a label such as FRA-A is free text.
        return "/".join([row.split, re.sub(r"[/\\]", "_", row.label)])
