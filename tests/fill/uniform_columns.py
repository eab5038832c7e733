"""Generated columns in which every row has the same format.

Run as a script, it prints them as a task file for benchmarks/fill.py.
"""

import json
from random import Random

FIRST_NAMES = [
    "Ann",
    "Bob",
    "Carla",
    "Dmitri",
    "Eve",
    "Farid",
    "Grace",
    "Hans",
    "Io",
    "José",
    "Katherine",
    "Li",
    "Maria",
    "Noor",
    "Olu",
    "Priya",
    "Zoë",
]
LAST_NAMES = [
    "Lee",
    "Marley",
    "Jung",
    "Watson",
    "Ng",
    "Okafor",
    "Petrov",
    "Quinn",
    "Rossi",
    "Silva",
    "Tanaka",
    "Underwood",
    "Müller",
    "Xu",
    "Young",
]
HOSTS = ["example.com", "mail.org", "uni.edu", "shop.net", "acme.io", "northwind.com"]


def _generate_row(random):
    """Return one (input, label) pair for each column name."""
    first, last, host = random.choice(FIRST_NAMES), random.choice(LAST_NAMES), random.choice(HOSTS)
    name, user = f"{first} {last}", f"{first}.{last}".lower()
    year, month, day = random.randint(1950, 2030), random.randint(1, 12), random.randint(1, 28)
    area, exchange, line = random.randint(200, 999), random.randint(200, 999), random.randint(0, 9999)
    letters, number = "".join(random.choices("ABCDEFGHKMXZ", k=3)), random.randint(1, 99999)
    amount = f"{number // 10 ** random.randint(0, 3)}.{day:02}"
    mailbox = random.choice([user, first.lower(), f"{first[0]}{last}{day}".lower(), user.replace(".", "_")])
    return {
        "first name": (name, first),
        "last name": (name, last),
        "initials": (name, f"{first[0]}.{last[0]}."),
        "short name": (name, f"{first[0]}. {last}"),
        "surname first": (name, f"{last}, {first}"),
        "capitalised": (name.lower(), name),
        "upper case": (name, name.upper()),
        "login": (name, f"{first[0]}{last}".lower()),
        "address": (name, f"{user}@example.com"),
        "user": (f"{user}@{host}", user),
        "host": (f"{user}@{host}", host),
        "name in address": (f"{user}@{host}", name),
        "year": (f"{day:02}/{month:02}/{year}", str(year)),
        "month": (f"{year}-{month:02}-{day:02}", f"{month:02}"),
        "iso date": (f"{day:02}/{month:02}/{year}", f"{year}-{month:02}-{day:02}"),
        "area code": (f"({area}) {exchange}-{line:04}", str(area)),
        "phone digits": (f"({area}) {exchange}-{line:04}", f"{area}{exchange}{line:04}"),
        "phone dashes": (f"{area}{exchange}{line:04}", f"{area}-{exchange}-{line:04}"),
        "code letters": (f"{letters}-{number:05}-{year}", letters),
        "code number": (f"{letters}-{number:05}-{year}", f"{number:05}"),
        "amount": (f"{letters} {amount} paid", amount),
        "any user": (f"{mailbox}@{host}", mailbox),
        "any host": (f"{mailbox}@{host}", host),
        "any year": (f"{month}/{day}/{year}", str(year)),
        "any day": (f"{month}/{day}/{year}", str(day)),
        "any date": (f"{month}/{day}/{year}", f"{day}.{month}.{year}"),
        "any number": (f"INV-{amount[:-3]}/{year}", amount[:-3]),
        "any code": (f"{letters[:2]}{day}{letters[2]}-{area}", f"{letters[:2]}{day}{letters[2]}"),
    }


def generate_columns(seed, row_count):
    """Return `row_count` [input, label] pairs for each column name."""
    random, columns = Random(seed), {}
    for _ in range(row_count):
        for name, (text, label) in _generate_row(random).items():
            columns.setdefault(name, []).append([text, label])
    return columns


if __name__ == "__main__":
    for seed in range(3):
        for name, pairs in generate_columns(seed, 40).items():
            print(json.dumps({"name": f"{name} {seed}", "train": pairs}))
