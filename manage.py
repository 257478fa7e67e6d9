#!/usr/bin/env python3
from annexa.cli import main

if __name__ == "__main__":
    main()
