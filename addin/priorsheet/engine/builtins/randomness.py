"""RAND and RANDBETWEEN, as seeded streams. A stream is named by its cell's address, so no other cell can move it."""

import numpy as np

from priorsheet.bayes.uniforms import uniforms
from priorsheet.engine.builtins.registry import Kernel, Logical, Number, Unsupported, kernel, structural
from priorsheet.engine.lanes import Lanes
from priorsheet.engine.operands import limit, uniform
from priorsheet.engine.values import NUM, VALUE, Array, any_varying


def stream_of_cell(address: str, call: int, element: int) -> str:
    """The stream of a formula's `call`-th random function, for one of the cells that the formula fills."""
    return f"={address} {call} {element}"


def _uniforms(lanes: Lanes, shape: tuple[int, ...]) -> Array:
    """Independent uniforms for each lane, in an array of this shape."""
    lanes.random, lanes.streams_used = True, lanes.streams_used + 1
    count, seed = int(np.prod(shape)), 1 if lanes.compiler.seed is None else lanes.compiler.seed
    limit(len(lanes.cells), count)
    cells, call = lanes.cells, lanes.streams_used

    def stream(draws: Array, lane: Array, element: Array) -> Array:
        name = stream_of_cell(lanes.model.address(cells[int(lane[0])]), call, int(element[0]))
        return uniforms(seed, name, draws.astype(np.int64))[:, 0]

    places = np.indices((len(cells), count), float).reshape(2, -1)
    if not lanes.compiler.draws:
        return np.array([stream(np.ones(1), *place[:, None]) for place in places.T]).reshape(-1, *shape)
    step = Kernel(stream, ("value",), "number")
    lanes.compiler.uniform_kernels.add(step)
    return lanes.repeated(count).each_lane(step, lanes.tape.draw, *places).reshape(-1, *shape)


def _shape(lanes: Lanes) -> tuple[int, ...]:
    """An array formula that fills several cells calls RAND once for each."""
    return lanes.size if lanes.size != (1, 1) and lanes.fills_each else ()


@structural("RAND")
def rand(lanes: Lanes) -> Array:
    return _uniforms(lanes, _shape(lanes))


@kernel
def between(u: Number, low: Number, high: Number) -> Number:
    first = np.ceil(low)
    return np.where(low > high, NUM, first + np.floor(u * np.maximum(np.floor(high) - first + 1, 1)))


@structural("RANDBETWEEN")
def rand_between(lanes: Lanes, low: Number, high: Number) -> Array:
    lanes.compiler.uniform_kernels.add(between)
    shapes = [shape for shape in (_shape(lanes), low.shape[1:], high.shape[1:]) if shape]
    shape = tuple(map(max, zip(*shapes, strict=True)))
    return lanes.apply(between, _uniforms(lanes, shape), low, high)


@kernel
def _stretched(u: Number, low: Number, high: Number, whole: Logical) -> Number:
    valid = (low <= high) & ((whole == 0) | ((low % 1 == 0) & (high % 1 == 0)))
    return np.where(valid, low + np.where(whole, np.floor(u * (high - low + 1)), u * (high - low)), VALUE)


@structural("RANDARRAY")
def rand_array(
    lanes: Lanes,
    height: Number | None = None,
    width: Number | None = None,
    low: Number | None = None,
    high: Number | None = None,
    whole: Logical | None = None,
) -> Array:
    zero, one = np.zeros(1), np.ones(1)
    height, width = (one if size is None else size for size in (height, width))
    if any_varying(height) or any_varying(width):
        raise Unsupported("RANDARRAY of a size that varies", opaque=True)
    shape = [max(uniform(lanes.whole_numbers(size)), 1) for size in (height, width)]
    if shape[0] * shape[1] > 100_000:
        raise Unsupported("RANDARRAY of more than 100,000 numbers", opaque=True)
    drawn = _uniforms(lanes, tuple(shape))
    if low is None and high is None and whole is None:
        return drawn
    lanes.compiler.uniform_kernels.add(_stretched)
    options = (default if given is None else given for given, default in ((low, zero), (high, one), (whole, zero)))
    return lanes.apply(_stretched, drawn, *options)
