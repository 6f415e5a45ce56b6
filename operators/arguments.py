"""Options that the operators' properties share."""

# An argument that is left out takes its default, and not its value from the last call.
SKIP_SAVE = {"options": {"SKIP_SAVE"}}
