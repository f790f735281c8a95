"""Breadth-first search for a shortest solution, on all the player's squares at once.

A set of squares is one integer, with a bit for each. Rows are `size + 1` bits apart, and the spare bit is
never floor, so nothing can slide from the end of one row to the start of the next.
"""

import math

import numpy as np

from ...core.kernel import borrowed, kernel, merged
from .rules import BOX, GOAL, PLAYER, WALL

LARGEST_SIZE, MOST_BOXES = 7, 4
CHOOSE = np.array([[math.comb(n, k) for k in range(MOST_BOXES + 1)] for n in range(64)])
# Each power of two leaves a remainder of its own on division by 67.
EXPONENT = np.zeros(67, np.uint64)
EXPONENT[[2**bit % 67 for bit in range(63)]] = range(63)
PUSH = 4  # added to the number of a direction: left, up, right, down


@kernel
def judge(boards: np.ndarray, box_count: int) -> np.ndarray:
    """Each board's box lines, moves and walls; NaN if it has no solution or needs no move."""
    results, room = np.full((len(boards), 3), np.nan), _room(boards.shape[1], box_count)
    for row, board in enumerate(boards):
        moves = _solve(board, room)
        if len(moves):
            lines = 0
            for index, move in enumerate(moves):
                lines += move >= PUSH and (index == 0 or moves[index - 1] != move)
            results[row, 0], results[row, 1], results[row, 2] = lines, len(moves), sealed(board).sum()
    return results


@kernel
def solve(board: np.ndarray, box_count: int) -> np.ndarray:
    """The moves of the shortest solution that comes first in the order left, up, right, down; or none."""
    return _solve(board, _room(len(board), box_count))


@kernel
def sealed(board: np.ndarray) -> np.ndarray:
    """Where the walls are, counting any floor that they cut off from the player."""
    size, floor = len(board), _floor(board)
    walls = np.empty((size, size), np.bool_)
    for row in range(size):
        for column in range(size):
            walls[row, column] = not floor >> (row * (size + 1) + column) & 1
    return walls


@kernel
def _room(size: int, box_count: int) -> tuple[np.ndarray, np.ndarray]:
    """A queue, whose rows have boxes, the number of their arrangement, and squares where the player may stand.

    Then a row for each arrangement: the player's squares so far, and its latest row in the queue.
    """
    queue = np.empty((CHOOSE[size * size, box_count] * size * size, 3), np.int64)
    return queue, np.empty((CHOOSE[size * (size + 1), box_count], 2), np.int64)


@kernel
def _solve(board: np.ndarray, room: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """Work back from the goals, by walking and pulling, until the starting position turns up."""
    queue, seen = borrowed(room)
    stride, floor, player = len(board) + 1, _floor(board), _squares(board, PLAYER)
    start, goals = _squares(board, BOX), _squares(board, GOAL)
    usable = _reach(floor, start, stride)
    if start == goals or (start | goals) & ~floor or goals & ~usable:
        return np.empty(0, np.int64)

    seen.fill(0)
    first = _arrangement(start)
    tail = _offer(queue, 0, 0, seen, goals, _arrangement(goals), floor & ~goals)
    ends = [0, tail]  # the rows from ends[n] to ends[n + 1] are n moves from a solution
    while not seen[first, 0] & player:
        if ends[-2] == tail:
            return np.empty(0, np.int64)
        for row in range(ends[-2], ends[-1]):
            boxes, arrangement, players = queue[row, 0], queue[row, 1], queue[row, 2]
            free = floor & ~boxes
            tail = _offer(queue, ends[-1], tail, seen, boxes, arrangement, _beside(players, stride) & free)
            for offset in (-1, -stride, 1, stride):
                pullers = players & usable & _moved(boxes, offset) & _moved(free, -offset)
                while pullers:
                    puller = pullers & -pullers
                    pulled, pullers = boxes ^ puller ^ _moved(puller, -offset), pullers ^ puller
                    tail = _offer(
                        queue, ends[-1], tail, seen, pulled, _arrangement(pulled), _moved(puller, offset)
                    )
        ends.append(tail)

    moves, boxes = np.empty(len(ends) - 2, np.int64), start
    for made in range(len(moves)):  # now forwards, each time by the first move that gets nearer
        nearer = queue[ends[-3 - made] : ends[-2 - made]]
        for direction, offset in enumerate((-1, -stride, 1, stride)):
            ahead = _moved(player, offset)
            pushed = boxes ^ ahead ^ _moved(ahead, offset) if boxes & ahead else boxes
            if _holds(nearer, pushed, ahead):
                moves[made], player, boxes = direction + PUSH * (pushed != boxes), ahead, pushed
                break
    return moves


@merged
def _offer(
    queue: np.ndarray, head: int, tail: int, seen: np.ndarray, boxes: int, arrangement: int, players: int
) -> int:
    """Add those of these positions that are new to the rows from `head` to `tail`, and return the new tail."""
    new = players & ~seen[arrangement, 0]
    if new:
        if not seen[arrangement, 0] or seen[arrangement, 1] < head:
            queue[tail, 0], queue[tail, 1], queue[tail, 2] = boxes, arrangement, 0
            seen[arrangement, 1], tail = tail, tail + 1
        seen[arrangement, 0] |= new
        queue[seen[arrangement, 1], 2] |= new
    return tail


@kernel
def _holds(rows: np.ndarray, boxes: int, player: int) -> bool:
    for row in range(len(rows)):
        if rows[row, 0] == boxes:
            return rows[row, 2] & player != 0
    return False


@kernel
def _squares(board: np.ndarray, flag: int) -> int:
    squares = 0
    for row in range(len(board)):
        for column in range(len(board)):
            if board[row, column] & flag:
                squares |= 1 << (row * (len(board) + 1) + column)
    return squares


@kernel
def _floor(board: np.ndarray) -> int:
    """The squares that the player could reach if there were no boxes."""
    stride, reached, before = len(board) + 1, _squares(board, PLAYER), 0
    unwalled = _squares(board ^ WALL, WALL)
    while reached != before:
        before = reached
        reached |= _beside(reached, stride) & unwalled
    return reached


@kernel
def _reach(floor: int, boxes: int, stride: int) -> int:
    """The squares to which one of the boxes could be pushed, if it were alone."""
    reach, before = boxes, 0
    while reach != before:
        before = reach
        for offset in (-1, -stride, 1, stride):
            reach |= _moved(reach & _moved(floor, offset), offset) & floor
    return reach


@merged
def _arrangement(boxes: int) -> int:
    """A number of its own for each set of so many squares (the combinatorial number system)."""
    total = count = 0
    while boxes:
        count += 1
        total += CHOOSE[_lowest(boxes), count]
        boxes &= boxes - 1
    return total


@merged
def _lowest(squares: int) -> int:
    return EXPONENT[np.uint64(squares & -squares) % np.uint64(67)]


@merged
def _beside(squares: int, stride: int) -> int:
    return squares << 1 | squares >> 1 | squares << stride | squares >> stride


@merged
def _moved(squares: int, offset: int) -> int:
    return squares << offset if offset > 0 else squares >> -offset
