"""Building and scoring the content model. `docs/model.md` has the commands."""
