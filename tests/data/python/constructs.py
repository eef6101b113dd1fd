"""Constructs whose lines a probe could get wrong."""

import asyncio
import contextlib


def loops(n):
    total = 0
    for i in range(n):
        if i % 2:
            continue
        while total < i:
            total += 1
            if total == 4:
                break
        else:
            total += 10
    else:
        total = -total
    return total


def expressions(a, b):
    return (
        max(
            a,
            b,
            key=abs,
        )
        if a and b
        else min(a, b)
        or "none"
    )


def comprehensions(rows):
    return [
        cell * 2
        for row in rows
        if row
        for cell in row
    ], sum(1 for row in rows)


def handlers(divisor):
    try:
        result = 1 // divisor
    except ZeroDivisionError:
        result = None
    finally:
        divisor = 0
    return result


def managers(fail):
    with contextlib.suppress(KeyError):
        if fail:
            raise KeyError
        fail = None
    return fail


def generator(n):
    while n:
        n -= yield n
    yield from "ab"


def drive(n):
    values = generator(n)
    first = next(values)
    if n:
        values.send(1)
    return first


async def ticks():
    await asyncio.sleep(0)
    yield 1


async def coroutine(wait):
    if wait:
        async for tick in ticks():
            wait = tick
    return wait


def classes(flag):
    class Local:
        size = 1

        def method(self): return flag

    return Local().method() if flag else Local.size


# Long enough for jumps and constants that need a second byte.
def long(n):
    while n < 2:
        n = n + 1 if n < 0 else (n if n > 300 else 0) + (n if n > 301 else 0) + (n if n > 302 else 0) + (n if n > 303 else 0) + (n if n > 304 else 0) + (n if n > 305 else 0) + (n if n > 306 else 0) + (n if n > 307 else 0) + (n if n > 308 else 0) + (n if n > 309 else 0) + (n if n > 310 else 0) + (n if n > 311 else 0) + n
        n = n + 1 if n < 0 else (n if n > 312 else 0) + (n if n > 313 else 0) + (n if n > 314 else 0) + (n if n > 315 else 0) + (n if n > 316 else 0) + (n if n > 317 else 0) + (n if n > 318 else 0) + (n if n > 319 else 0) + (n if n > 320 else 0) + (n if n > 321 else 0) + (n if n > 322 else 0) + (n if n > 323 else 0) + n
        n = n + 1 if n < 0 else (n if n > 324 else 0) + (n if n > 325 else 0) + (n if n > 326 else 0) + (n if n > 327 else 0) + (n if n > 328 else 0) + (n if n > 329 else 0) + (n if n > 330 else 0) + (n if n > 331 else 0) + (n if n > 332 else 0) + (n if n > 333 else 0) + (n if n > 334 else 0) + (n if n > 335 else 0) + n
        n = n + 1 if n < 0 else (n if n > 336 else 0) + (n if n > 337 else 0) + (n if n > 338 else 0) + (n if n > 339 else 0) + (n if n > 340 else 0) + (n if n > 341 else 0) + (n if n > 342 else 0) + (n if n > 343 else 0) + (n if n > 344 else 0) + (n if n > 345 else 0) + (n if n > 346 else 0) + (n if n > 347 else 0) + n
        n = n + 1 if n < 0 else (n if n > 348 else 0) + (n if n > 349 else 0) + (n if n > 350 else 0) + (n if n > 351 else 0) + (n if n > 352 else 0) + (n if n > 353 else 0) + (n if n > 354 else 0) + (n if n > 355 else 0) + (n if n > 356 else 0) + (n if n > 357 else 0) + (n if n > 358 else 0) + (n if n > 359 else 0) + n
        n = n + 1 if n < 0 else (n if n > 360 else 0) + (n if n > 361 else 0) + (n if n > 362 else 0) + (n if n > 363 else 0) + (n if n > 364 else 0) + (n if n > 365 else 0) + (n if n > 366 else 0) + (n if n > 367 else 0) + (n if n > 368 else 0) + (n if n > 369 else 0) + (n if n > 370 else 0) + (n if n > 371 else 0) + n
        n = n + 1 if n < 0 else (n if n > 372 else 0) + (n if n > 373 else 0) + (n if n > 374 else 0) + (n if n > 375 else 0) + (n if n > 376 else 0) + (n if n > 377 else 0) + (n if n > 378 else 0) + (n if n > 379 else 0) + (n if n > 380 else 0) + (n if n > 381 else 0) + (n if n > 382 else 0) + (n if n > 383 else 0) + n
        n = n + 1 if n < 0 else (n if n > 384 else 0) + (n if n > 385 else 0) + (n if n > 386 else 0) + (n if n > 387 else 0) + (n if n > 388 else 0) + (n if n > 389 else 0) + (n if n > 390 else 0) + (n if n > 391 else 0) + (n if n > 392 else 0) + (n if n > 393 else 0) + (n if n > 394 else 0) + (n if n > 395 else 0) + n
        n = n + 1 if n < 0 else (n if n > 396 else 0) + (n if n > 397 else 0) + (n if n > 398 else 0) + (n if n > 399 else 0) + (n if n > 400 else 0) + (n if n > 401 else 0) + (n if n > 402 else 0) + (n if n > 403 else 0) + (n if n > 404 else 0) + (n if n > 405 else 0) + (n if n > 406 else 0) + (n if n > 407 else 0) + n
        n = n + 1 if n < 0 else (n if n > 408 else 0) + (n if n > 409 else 0) + (n if n > 410 else 0) + (n if n > 411 else 0) + (n if n > 412 else 0) + (n if n > 413 else 0) + (n if n > 414 else 0) + (n if n > 415 else 0) + (n if n > 416 else 0) + (n if n > 417 else 0) + (n if n > 418 else 0) + (n if n > 419 else 0) + n
        n += 1
    return n
