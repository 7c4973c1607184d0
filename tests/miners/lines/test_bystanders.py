"""A commit that reformats, moves or restores code is no suspect while the code's writer is."""

import pytest

from support.cli import run_json

PYTHON = {
    "path": "cart.py",
    "other": "def {0}(cart):\n    found = cart.lookup('{0}')\n    record_use(found, '{0}')\n    return found.{0}\n",
    "bug": "def total(cart):\n    price = cart.price_of_items()\n    result = price + cart.discount\n"
    "    log_amount('total', result)\n    return result\n",
    "check": "    require_positive(price)\n",
}
C = {
    "path": "cart.c",
    "other": "int {0}(cart_t cart) {{\n    int got = lookup_{0}(cart);\n    record_{0}(got);\n    return got;\n}}\n",
    "bug": "int total(cart_t cart) {\n    int price = price_of_items(cart);\n    int result = price + cart.discount;\n"
    "    log_amount(TOTAL, result);\n    return result;\n}\n",
    "check": "    require_positive(price);\n",
}


class Cart:
    """A file of functions. Years after its start, one commit adds a function with a bug."""

    def __init__(self, repo, language):
        self.repo, self.path, self.faulty, self.check = repo, language["path"], language["bug"], language["check"]
        self.others = [language["other"].format(name) for name in ("owner", "currency", "address", "coupon")]
        repo.commit("Start", {self.path: "\n".join(self.others)})
        self.bug = repo.sha(self.write("Add the total", [self.faulty, *self.others]))

    def write(self, message, functions):
        return self.repo.commit(message, {self.path: "\n".join(functions)}, days=700)

    def replace(self, message, old, new, **other_files):
        text = self.repo.files[self.path]
        assert old in text
        return self.repo.commit(message, {self.path: text.replace(old, new)} | other_files)

    def move(self):
        return self.write("Sort the functions", [*self.others, self.faulty])

    def move_to_another_file(self):
        old, self.path = self.path, "totals_" + self.path
        return self.repo.commit("Split", {old: "\n".join(self.others), self.path: self.faulty}, days=700)

    def tabs(self):
        return self.replace("Use tabs", "    ", "\t")

    def tabs_and_other_work(self):
        return self.replace("Use tabs, and add taxes", "    ", "\t", **{"tax.py": "rate = tax_rate(country)\n"})

    def blank_lines(self):
        return self.replace("Give it air", "\n    ", "\n\n    ")

    def delete_and_restore(self):
        text = self.repo.files[self.path]
        self.repo.commit("Drop the cart", {self.path: None}, days=700)
        return self.repo.commit("Bring the cart back", {self.path: text})

    def rewriting_fix(self):
        self.replace("fix: wrong total", "price + cart", "price - cart")

    def adding_fix(self):
        (line,) = [line for line in self.repo.files[self.path].splitlines(True) if "price + cart" in line]
        self.replace("fix: negative total", line, line[: len(line) - len(line.lstrip())] + self.check.lstrip() + line)

    def traced(self):
        return [each["sha"] for each in run_json("causes", self.repo.path)["fixes"][0]["traced"]]


@pytest.mark.parametrize("language", [PYTHON, C], ids=["python", "c"])
@pytest.mark.parametrize("fix", [Cart.rewriting_fix, Cart.adding_fix])
@pytest.mark.parametrize(
    "steps",
    [
        (Cart.move, Cart.tabs),
        (Cart.move_to_another_file, Cart.tabs_and_other_work),
        (Cart.move, Cart.blank_lines),
        (Cart.delete_and_restore,),
    ],
)
def test_the_bugs_writer_is_first_and_no_bystander_is_listed(repo, language, steps, fix):
    cart = Cart(repo, language)
    bystanders = [repo.sha(step(cart)) for step in steps]
    fix(cart)
    traced = cart.traced()
    assert traced[0] == cart.bug
    assert not set(traced) & set(bystanders)


def test_a_commit_that_reorders_the_statement_stays_a_suspect(repo):
    cart = Cart(repo, PYTHON)
    price, result, log = cart.faulty.splitlines(True)[1:4]
    reordered = repo.sha(cart.replace("Add first", price + result + log, price + log + result))
    cart.replace(
        "fix: wrong amount", log + result, "    log_amount('sum', price)\n    result = price - cart.discount\n"
    )
    assert {cart.bug, reordered} <= set(cart.traced())


def test_a_commit_that_puts_the_statement_under_a_condition_stays_a_suspect(repo):
    cart = Cart(repo, PYTHON)
    log = "    log_amount('total', result)\n"
    nested = repo.sha(cart.replace("Log less", log, f"    if cart.is_verbose:\n    {log}"))
    cart.replace("fix: wrong amount", "'total', result", "'total', price")
    assert {cart.bug, nested} <= set(cart.traced())


def test_a_fix_of_the_layout_is_traced_to_the_reformatting(repo):
    cart = Cart(repo, C)
    tabs = repo.sha(cart.tabs())
    cart.replace("fix: the compiler refuses tabs", "\t", "    ")
    assert cart.traced()[0] == tabs


@pytest.mark.parametrize("days", [1, 100])
@pytest.mark.parametrize("lines", [40, 3000])
def test_the_commit_that_wrote_the_very_part_beats_a_large_first_commit(repo, lines, days):
    def version(line):
        return {"cart.py": "".join(f"{line}\n" if at == 10 else f"value_{at} = {at}\n" for at in range(lines))}

    repo.commit("Start", version("total = price * count"))
    bug = repo.commit("Add discounts", version("total = price * count + discount"), days=days)
    repo.commit("fix: wrong total", version("total = price * count - discount"), days=days)
    assert run_json("causes", repo.path)["fixes"][0]["cause"]["sha"] == repo.sha(bug)
