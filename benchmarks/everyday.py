"""Print everyday extraction, concatenation and casing tasks as JSON Lines, with random examples.

Usage: python benchmarks/everyday.py [--seed N] [--train N]
"""

import argparse
import json
import re
from collections.abc import Callable
from random import Random

random = Random()
FIRST_NAMES = "Ann Bob Carla Dmitri Eve Farid Grace Hiro Ines Jo Katherine Luis Mei Noor Oscar Priya Zoë José"
LAST_NAMES = "Lee Smith Okafor Nguyen Garcia Brown Ivanov Kim Rossi Andersson Wu Patel Müller Cohen Fitzgerald Diaz"
WORDS = "red river table of the quick order paper is blue garden item stone light a window market to engine report"
CITIES = "Oslo,New York,Lima,San Luis Obispo,Nairobi,Cape Town,Kyoto,Rio de Janeiro,Perth,Montreal"
MONTHS = "January February March April May June July August September October November December"


def choose_item(items: str, separator: str = " ") -> str:
    return random.choice(items.split(separator))


def sample_digits(min_length: int, max_length: int = 0) -> str:
    return "".join(random.choices("0123456789", k=random.randint(min_length, max_length or min_length)))


def sample_sequence(sample_item: Callable[[], str], min_count: int, max_count: int, separator: str = " ") -> str:
    return separator.join(sample_item() for _ in range(random.randint(min_count, max_count)))


def sample_word() -> str:
    return choose_item(WORDS)


FIELD_SAMPLERS: dict[str, Callable[[], str]] = {
    "first": lambda: choose_item(FIRST_NAMES),
    "last": lambda: choose_item(LAST_NAMES),
    "middle": lambda: choose_item(FIRST_NAMES),
    "name": lambda: f"{sample_sequence(lambda: choose_item(FIRST_NAMES), 1, 3)} {choose_item(LAST_NAMES)}",
    "city": lambda: choose_item(CITIES, ","),
    "month": lambda: choose_item(MONTHS),
    "w": sample_word,
    "phrase": lambda: sample_sequence(sample_word, 2, 5),
    "prose": lambda: sample_sequence(sample_word, 6, 16),
    "mixed": lambda: "".join(random.choice([char, char.upper()]) for char in sample_sequence(sample_word, 2, 4)),
    "path": lambda: sample_sequence(sample_word, 1, 5, "/"),
    "snake": lambda: sample_sequence(sample_word, 2, 5, "_"),
    "list": lambda: sample_sequence(sample_word, 2, 7, ", "),
    "code": lambda: sample_sequence(
        lambda: "".join(random.choices("ABCDEFGH0123456789", k=random.randint(2, 5))), 2, 6, "-"
    ),
    "ext": lambda: choose_item("txt pdf c jpeg py html mp3"),
    "tld": lambda: choose_item("com org io co.uk edu"),
    "level": lambda: choose_item("INFO WARN ERROR DEBUG"),
    "n": lambda: str(random.randint(1, 10 ** random.randint(1, 5))),
    "big": lambda: f"{random.randint(10, 10 ** random.randint(4, 10)):,}",
    "byte": lambda: str(random.choice([random.randrange(10), random.randrange(256)])),
    "day": lambda: str(random.randint(1, 28)),
    "year": lambda: str(random.randint(1950, 2030)),
    "pad": lambda: " " * random.randint(0, 4),
    "gap": lambda: " " * random.randint(1, 4),
    "zeros": lambda: "0" * random.randint(0, 4),
    **{"d" * count: lambda count=count: sample_digits(count) for count in (2, 3, 4, 5)},
}

# An input template, and its output: a template over the same fields, or a function of the input. A digit after a
# field's name denotes an independent sample of that field.
TASKS: list[tuple[str, str | Callable[[str], str]]] = [
    ("{first} {last}", "{last}, {first}"),
    ("{last}, {first}", "{first} {last}"),
    ("{first} {last}", lambda text: text.lower().replace(" ", ".") + "@example.com"),
    ("{first} {last}", lambda text: (text[0] + text.split()[1]).lower()),
    ("{first} {last}", "Dear Dr. {last},"),
    ("{first} {middle} {last}", lambda text: f"{text.split()[0]} {text.split()[1][0]}. {text.split()[2]}"),
    ("{first} {middle} {last}", "{last} {first} {middle}"),
    ("{name}", lambda text: "".join(part[0] + "." for part in text.split())),
    ("{name}", lambda text: text.split()[-1].upper()),
    ("{name}", lambda text: text.rsplit(" ", 1)[0]),
    ("{name}", lambda text: f"{text.split()[-1]}, {text[0]}."),
    ("{name} <{w}{n}@{w2}.{tld}>", "{w}{n}@{w2}.{tld}"),
    ("{name} <{w}{n}@{w2}.{tld}>", "{name}"),
    ("{w}.{w2}@{w3}.{tld}", lambda text: text.split("@")[0].replace(".", " ").title()),
    ("{w}.{w2}@{w3}.{tld}", "{w3}"),
    ("{prose} {w}@{w2}.{tld} {prose2}", "{w}@{w2}.{tld}"),
    ("{prose} ({phrase}) {prose2}", "{phrase}"),
    ("{prose} ({phrase}) {prose2}", "{prose} {prose2}"),
    ('{prose} "{phrase}" {prose2}', "{phrase}"),
    ("{prose} #{w} {prose2}", "#{w}"),
    ("{prose} {n} {prose2}", "{n}"),
    ("{prose} {n} {phrase} {n2} {phrase2}", "{n2}"),
    ("{prose} ${n}.{dd} {prose2}", "{n}.{dd}"),
    ("{prose} {year}-{dd}-{dd2} {prose2}", "{dd2}/{dd}/{year}"),
    ("{prose}. {prose2}.", "{prose}."),
    ("{prose} {prose2}", lambda text: " ".join(text.split()[:3])),
    ("{prose} {prose2}", lambda text: " ".join(text.split()[-2:])),
    ("{prose} {prose2}", lambda text: text.split()[3]),
    ("{prose} {prose2}", lambda text: text[:12] + "..."),
    ("{prose} {prose2}", str.title),
    ("{prose} {prose2}", str.upper),
    ("{prose}", lambda text: text.capitalize() + "."),
    ("{prose}", lambda text: text.replace(" ", "-")),
    ("{prose}", lambda text: text.replace(" ", "")),
    ("{phrase}", lambda text: text.replace(" ", "%20")),
    ("{phrase}", lambda text: "".join(part[0] for part in text.upper().split())),
    ("{phrase}", lambda text: "#" + text.title().replace(" ", "")),
    ("{mixed}", str.title),
    ("{mixed}", str.capitalize),
    ("{mixed}", str.swapcase),
    ("{mixed}", lambda text: text.lower().replace(" ", "_")),
    ("{snake}", lambda text: text[0] + text.title().replace("_", "")[1:]),
    ("{snake}", lambda text: text.replace("_", " ").title()),
    ("{snake}", lambda text: text.upper().replace("_", "-")),
    ("{w}{first}{last}", lambda text: re.sub("(?=[A-Z])", "_", text).lower()),
    ("{first}{last}", "{first} {last}"),
    ("{pad}{phrase}{pad2}", "{phrase}"),
    ("{w}{gap}{w2}{gap2}{w3}{gap3}{phrase}", "{w} {w2} {w3} {phrase}"),
    ("{code}", lambda text: text.replace("-", "")),
    ("{code}", lambda text: text.rsplit("-", 1)[1]),
    ("{code}", lambda text: text.split("-")[1].lower()),
    ("{code}{n}", lambda text: re.sub(r"\D", "", text)),
    ("{list}", lambda text: text.replace(", ", ";")),
    ("{list}", lambda text: text.split(", ")[-2]),
    ("{list}", lambda text: "'" + text.replace(", ", "', '") + "'"),
    ("/{path}/{snake}.{ext}", "{snake}"),
    ("/{path}/{snake}.{ext}", "/{path}"),
    ("/{path}/{snake}.{ext}", "{snake}.bak"),
    ("/{path}/{w}.{ext}", lambda text: text.replace("/", "\\")),
    ("{snake}.v{day}.{ext}", lambda text: text.rsplit(".", 1)[1].upper()),
    ("https://www.{w}.{tld}/{path}?id={n}&ref={w2}", "{w}.{tld}"),
    ("https://www.{w}.{tld}/{path}?id={n}&ref={w2}", "{n}"),
    ("https://{w}.{tld}/{path}?q={w2}", "/{path}"),
    ("{year}-{dd}-{dd2} {dd3}:{dd4}:{dd5} [{level}] {w}: {prose}", "{level}: {prose}"),
    ("{year}-{dd}-{dd2}T{dd3}:{dd4}:{dd5}Z {level} {prose}", "{dd3}:{dd4}"),
    ("{phrase} user={w}{n} status={ddd} took={n2}ms {prose}", "{w}{n} ({ddd})"),
    ('{byte}.{byte2}.{byte3}.{byte4} - - "GET /{path} HTTP/1.1" {ddd} {n}', "{ddd} /{path}"),
    ("{byte}.{byte2}.{byte3}.{byte4}", "{byte}.{byte2}.{byte3}.0/24"),
    ("{byte}.{byte2}.{byte3}.{byte4}", "{byte4}.{byte3}.{byte2}.{byte}"),
    ("({ddd}) {ddd2}-{dddd}", "+1{ddd}{ddd2}{dddd}"),
    ("{ddd}{ddd2}{dddd}", "({ddd}) {ddd2}-{dddd}"),
    ("+{day} {ddd}-{ddd2}-{ddd3}", "{ddd2}"),
    ("{dddd} {dddd2} {dddd3} {dddd4}", "****-{dddd4}"),
    ("{month} {day}, {year}", lambda text: f"{text.split()[1][:-1]}-{text[:3]}-{text[-2:]}"),
    ("{day}/{day2}/{year}", "{year}-{day2}-{day}"),
    ("{year}{dd}{dd2}", "{dd2}.{dd}.{year}"),
    ("${big}.{dd}", lambda text: text[1:].replace(",", "")),
    ("{zeros}{n}", "{n}"),
    ("{n}{w}", "{n} {w}"),
    ("{n} {last} Street, {city}, {level} {ddddd}", "{city}"),
    ("{n} {last} Street, {city}, {level} {ddddd}", "{ddddd} {city}"),
    ("{n};{name};{city};{phrase};{n2}", "{name} ({city})"),
    ("{n}|{name}|{city}|{phrase}|{n2}|{prose}", "{n2}"),
    ('<a href="/{path}">{phrase}</a>', "[{phrase}](/{path})"),
    ('{{"id": {n}, "name": "{name}", "city": "{city}"}}', "{city}: {name}"),
    ("{w} = {phrase}", '"{w}": "{phrase}"'),
    ("{phrase} - {name} ({year})", "{name}: {phrase}"),
    ("{phrase} from {city} to {city2}", "{city}"),
]


class FieldValues(dict[str, str]):
    """Samples the value of a field on first access."""

    def __missing__(self, key: str) -> str:
        return self.setdefault(key, FIELD_SAMPLERS[key.rstrip("2345")]())


def sample_example(input_template: str, output_rule: str | Callable[[str], str]) -> list[str]:
    field_values = FieldValues()
    text = input_template.format_map(field_values)
    return [text, output_rule.format_map(field_values) if isinstance(output_rule, str) else output_rule(text)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--train", type=int, default=5, help="the number of training pairs; there are five test pairs")
    options = parser.parse_args()
    random.seed(options.seed)
    for number, task in enumerate(TASKS, 1):
        pairs = [sample_example(*task) for _ in range(options.train + 5)]
        print(json.dumps({"name": f"everyday_{number}", "train": pairs[: options.train], "test": pairs[-5:]}))
