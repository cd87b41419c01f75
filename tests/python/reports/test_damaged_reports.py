from fuzz_report_json import try_seeds


def test_a_damaged_report_is_refused_or_else_usable():
    fates = try_seeds(range(100))
    assert fates["refused"] > 10 and fates["read"] > 10
