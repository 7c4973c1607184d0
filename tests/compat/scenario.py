"""The inputs on which releases are recorded and checked. Stored files depend on them, so add and do not alter."""

import hashlib
import json
import random

from support.cli import spawn
from support.repos import Repo

NAMES = ("parser", "engine", "cart", "price", "stock", "mail", "tax", "user")
REASON = 'Reviewed by Zoë: only a "log" message changed'
BUGS = """key,type,status,created,resolved,title,url
SHOP-1,Incident,Done,02/01/2020,03/01/2020,Wrong total,https://example.com/SHOP-1
SHOP-2,Bug,Open,04/01/2020,,Crash in src/parser.py,https://example.com/SHOP-2
"""


def _module(name, values):
    methods = (
        f"    def {name}_{n}(self, x):\n        if x > {n}:\n            return x + {value}\n        return 0\n"
        for n, value in enumerate(values)
    )
    return f"import os\n\n\nclass {name.title()}:\n" + "\n".join(methods)


def build_shop(folder):
    """Two years and four releases. Since the last, the parser changed without a test, and the engine with one."""
    repo, chance = Repo(folder), random.Random(0)
    values = {name: [0] * (3 + n % 3) for n, name in enumerate(NAMES)}

    def change(message, names, tested=False):
        for name in names:
            values[name][int(chance.random() * len(values[name]))] = repo.time
        files = {f"src/{name}.py": _module(name, values[name]) for name in names}
        tests = {f"tests/test_{name}.py": f"assert {repo.time}\n" for name in names if tested}
        repo.commit(message, files | tests, days=6)

    change("Start the shop", NAMES, tested=True)
    repo.commit("Add the tools", {"bugs.csv": BUGS, "tools/release.py": "x = 1\n", "examples/demo.py": "y = 1\n"})
    change("SHOP-1 Round the total", ["price"])
    for number in range(120):
        if number % 3 == 0:
            change(f"fix: wrong result {number}", [NAMES[int(chance.random() ** 2 * len(NAMES))]], number % 2)
        elif number % 5 == 0:
            change(f"feat: syntax {number}", ["parser", "engine"])
        else:
            change(f"feat: option {number}", [NAMES[int(chance.random() * len(NAMES))]], number % 4 == 0)
        if number % 30 == 29:
            repo.tag(f"v1.{number // 30}.0")
    change("Read more syntax, for #7", ["parser"])
    change("feat: a faster engine", ["engine"], tested=True)
    return repo


def add_checkout(repo):
    """Land a pull request of two commits that is far riskier than the shop's other changes."""

    def steps(name, count):
        rules = (f"    if order.{name}_{n} > {n}:\n        total += order.{name}_fee({n})\n" for n in range(count))
        return f"def {name}(order, total):\n    # Each rule adds a fee.\n{''.join(rules)}    return total\n"

    repo.switch("checkout")
    repo.commit("feat: a checkout", {"src/checkout.py": steps("checkout", 90), "tests/test_checkout.py": "assert 1\n"})
    repo.commit("feat: fees in the cart", {"src/cart.py": repo.files["src/cart.py"] + steps("cart", 30)})
    repo.switch("main")
    repo.merge("checkout", "Merge the checkout")
    return repo


def write_table(path):
    rows = (f"file_{n}.py,{n * 7 % 50 + 40 * (n % 3 == 0)},{n % 11},{('1', '0', '')[n % 3]}\n" for n in range(60))
    path.write_text("path,lines,churn,bugs\n" + "".join(rows))
    return path


def run_fleet(folder, *names, format="json"):
    """Scan the repositories of those names in `folder`, into its subfolder `risk`."""
    (folder / "repos.txt").write_text("\n".join(names))
    options = ("--output-dir", "risk", "--workers", 1, "--top", 3, "--format", format)
    return spawn("fleet", "repos.txt", *options, cwd=folder)


# These two names hash a path and a port, so the stored files go without the hash.
# The rules are spelled out here because a user's files are lost if bugrank changes them.
def fleet_result_name(repository):
    digest = hashlib.sha256(json.dumps(str(repository.resolve())).encode()).hexdigest()
    return f"{repository.name}-{digest[:12]}.json"


def saved_issues_name(server, stage):
    kind = server.kind.partition("-")[0]
    address = {"github": f"{server.url}/api/v3 acme/shop", "jira": f"{server.url} shop"}[kind]
    return f"{kind}-{hashlib.sha256(address.encode()).hexdigest()[:20]}.{stage}.json.gz"
