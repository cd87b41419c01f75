import fuzz_bytecode

PROGRAMS = 400


def test_random_programs_are_proved_or_left_to_run():
    fates = fuzz_bytecode.run(range(PROGRAMS))
    assert fates["proved"] > PROGRAMS / 2
    assert fates["left to run"] > PROGRAMS / 20
