from reportgen.spec import load
from reportgen.book.read import read_book
from reportgen.assessment.monitoring import assess_monitoring


def assess(spec, policies=None, claims=None):
    run = load(spec)
    return assess_monitoring(run, read_book(run, policies, claims))
