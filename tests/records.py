"""Lets a test put a record into any state, which the product reaches only step by step."""


def changed(record, **fields):
    return type(record).model_validate(vars(record) | fields)
