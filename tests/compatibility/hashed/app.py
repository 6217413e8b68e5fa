def answer(case, **params):
    return "14 days"
