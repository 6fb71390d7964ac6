#!/usr/bin/env python
from idcurate.cli import main

if __name__ == "__main__":
    main()
