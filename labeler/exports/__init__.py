"""Write a snapshot out. A format is one small file and an entry in `writing.FORMATS`."""
