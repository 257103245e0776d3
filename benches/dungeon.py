"""A chart of 200 states and its C switch: 40 rooms of four spots each, through which actors wander."""

from pathlib import Path

ROOMS, SPOTS = 40, 4


def neighbours(room: int) -> tuple[int, int]:
    return (room + 1) % ROOMS, (room * 7 + 4) % ROOMS


def threshold(room: int, spot: int) -> float:
    """Each spot has its own, so that no two guards are the same."""
    return 0.9375 + (room * SPOTS + spot) / 4096


def chart() -> str:
    lines = ["scchart Dungeon {", "  input float urge", "  input bool leave, side", "  output int place, steps"]
    for room in range(ROOMS):
        lines.append(f"  {'initial ' * (room == 0)}state Room{room} {{")
        for spot in range(SPOTS):
            lines += [
                f"    {'initial ' * (spot == 0)}state Spot{spot} {{ entry do place = {room * SPOTS + spot} }}",
                f"    if urge > {threshold(room, spot)} do steps++ go to Spot{(spot + 1) % SPOTS}",
            ]
        left, right = neighbours(room)
        lines += ["  }", f"  if leave && side abort to Room{left}", f"  if leave abort to Room{right}"]
    return "\n".join([*lines, "}", ""])


def cases() -> str:
    lines = []
    for room in range(ROOMS):
        left, right = (neighbour * SPOTS for neighbour in neighbours(room))
        for spot in range(SPOTS):
            here, onward = room * SPOTS + spot, room * SPOTS + (spot + 1) % SPOTS
            lines.append(f"SPOT({here}, {threshold(room, spot)}f, {onward}, {left}, {right})")
    return "\n".join([*lines, ""])


def write(folder: Path) -> None:
    (folder / "dungeon.sctx").write_text(chart())
    (folder / "dungeon_cases.inc").write_text(cases())
