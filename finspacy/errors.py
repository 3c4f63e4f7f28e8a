"""Errors whose message is written for the user: the command line prints them as one line."""


class FinspacyError(ValueError):
    """Something that the user can put right."""


class InputError(FinspacyError):
    """A file, row, text or value that cannot be used."""


class PipelineError(FinspacyError):
    """The pipeline lacks a component, weights or a language."""


class StoreError(FinspacyError):
    """An evidence store that cannot be opened or changed."""
