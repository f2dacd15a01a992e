"""Events in short."""


def win(winner, loser, id=None, time=None, **more):
    return {"type": "match", "id": id, "time": time, "winner": winner, "loser": loser} | more


def command(action, **more):
    return {"type": "command", "action": action} | more


def review(reviewer, item, score, **more):
    return {"type": "review", "reviewer": reviewer, "item": item, "score": score} | more


def pair(id, a, b):
    """Each side is a reviewer, an item and perhaps a score."""
    fields = ("reviewer", "item", "score")
    sides = {f"{field}_a": value for field, value in zip(fields, a, strict=False)}
    sides |= {f"{field}_b": value for field, value in zip(fields, b, strict=False)}
    return {"type": "pair", "id": id} | sides
