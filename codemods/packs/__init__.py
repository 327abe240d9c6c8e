"""The shipped rule packs, installed as `codemods.packs`."""
