"""Functions of earlier releases that the product no longer calls. Only `zenify.moved` leads here."""
