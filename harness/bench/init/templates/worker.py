"""The code to measure. To make it yours, import your module and call it in place of count_words.

scenarios/python.lua runs this file, and gives it its parameters and input.
"""

import hot_path


def count_words(text: str) -> int:
    words = 0
    previous = " "
    for letter in text:
        words += letter != " " and previous == " "
        previous = letter
    return words


@hot_path.operation  # the operation "python-count-words"; add as many as you like
def python_count_words(c: hot_path.Context) -> None:
    records = c.integer("records")  # also c.number, c.string and c.boolean
    text = c.input().decode()
    words = 0

    for _ in c.loop():  # only this loop is measured
        words = count_words(text)

    c.check(words == records, "lost a word")  # a wrong answer fails the run
    c.result(str(words))  # compare fails if a change alters this


if __name__ == "__main__":
    hot_path.main()
