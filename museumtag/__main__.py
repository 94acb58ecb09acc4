"""`python -m museumtag`, which is also what `accelerate launch -m museumtag` starts."""

from museumtag.cli import main

if __name__ == "__main__":
    main(prog_name="museumtag")
