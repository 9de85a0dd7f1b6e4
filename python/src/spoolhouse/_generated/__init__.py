"""What is made from the declarations."""
# Made by `npm run generate` from src/api/questions. Do not edit.
# ruff: noqa
# fmt: off

FUNCTIONS = [
    "layouts",
    "rebuild",
    "reconcile",
    "scan",
    "update",
    "watch",
    "repair",
    "verify",
]
