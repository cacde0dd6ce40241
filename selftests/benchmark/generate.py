#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Writes a seeded input for a traced program: generate.py text|sql LINES

Words follow Zipf's law, as in prose, and every line is drawn afresh, so no trace repeats.
"""

import itertools
import random
import sys

VOCABULARY = 20000
LETTERS = "eeeeettttaaaooooiiinnnssshhrrddlcumwfgypbvk"
SCHEMA = """\
CREATE TABLE author(id INTEGER PRIMARY KEY, name TEXT, town TEXT);
CREATE TABLE note(id INTEGER PRIMARY KEY, author INT, tag TEXT, score REAL, body TEXT);
CREATE INDEX note_author ON note(author, score);
CREATE INDEX note_tag ON note(tag);"""
# Each statement has its weight. The ranges keep a query's cost level as the tables grow.
STATEMENTS = {
    "INSERT INTO note VALUES(NULL, {author}, '{word}', {score}, '{words}');": 12,
    "INSERT OR REPLACE INTO author VALUES({author}, '{word}', '{other}');": 2,
    "UPDATE note SET score = score * 0.9 + {score}, tag = '{word}' WHERE {near};": 1,
    "DELETE FROM note WHERE id = {row};": 1,
    "SELECT id, upper(tag) FROM note WHERE {near} AND body LIKE '%{word}%';": 2,
    "SELECT tag, count(*), avg(score) FROM note WHERE {near} GROUP BY 1 ORDER BY 3 LIMIT 4;": 2,
    "SELECT name, substr(body, 1, 30) FROM note JOIN author ON author = author.id"
    " WHERE author = {author} ORDER BY score DESC LIMIT 5;": 2,
    "SELECT sum(score) OVER (ORDER BY id ROWS 3 PRECEDING) FROM note WHERE {near} LIMIT 6;": 1,
    "SELECT json_object('tag', tag, 'body', replace(body, '{word}', '{other}')) FROM note"
    " WHERE tag >= '{word}' LIMIT 4;": 2,
}

rng = random.Random(1)
WORDS = ["".join(rng.choices(LETTERS, k=rng.randint(2, 10))) for _ in range(VOCABULARY)]
RANKS = list(itertools.accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))


def words(least: int, most: int) -> str:
    return " ".join(rng.choices(WORDS, cum_weights=RANKS, k=rng.randint(least, most)))


def text_line() -> str:
    return f"{words(2, 9).capitalize()} {rng.randrange(10 ** rng.randint(1, 8))}, {words(1, 7)}."


def sql_line(number: int) -> str:
    template, = rng.choices(list(STATEMENTS), list(STATEMENTS.values()))
    row = rng.randint(0, number // 2)
    return template.format(author=rng.randrange(300), word=words(1, 1), other=words(1, 1),
                           words=words(3, 20), score=round(rng.expovariate(0.1), 3), row=row,
                           near=f"rowid BETWEEN {row} AND {row + rng.randrange(40)}")


def main(kind: str, lines: str) -> None:
    if kind == "sql":
        print(SCHEMA)
    for number in range(int(lines)):
        print(sql_line(number) if kind == "sql" else text_line())


if __name__ == "__main__":
    main(*sys.argv[1:])
