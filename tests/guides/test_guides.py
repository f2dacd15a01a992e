def test_the_ladder_guide_does_what_it_says(follow, brokers, prefix):
    follow("ladder.md", {"--brokers localhost:9092": f"--brokers {brokers} --prefix {prefix}"})


def test_the_arena_guide_does_what_it_says(follow):
    follow("arena.md")


def test_the_conference_guide_does_what_it_says(follow):
    follow("conference.md")
