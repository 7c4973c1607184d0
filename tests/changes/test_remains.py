"""A change is cleared as gone only if the release is as if it had never landed, or another answers for its place."""

import pytest

from support.gating import ENGINE, STEPS, gate, module, outcome, released, review

CHECK = "    if not user.may_pay(order):\n        raise Forbidden(user, order)\n"
PAY = f"def pay(user, order):\n    start(order)\n{CHECK}    return charge(user, order)\n"


@pytest.fixture
def shop(repo):
    return released(repo, {STEPS: module("step"), ENGINE: PAY})


@pytest.mark.parametrize("message", ['Revert "Rewrite"', "Go back"])
@pytest.mark.parametrize("functions", [20, 40, 60])
@pytest.mark.parametrize("other_work", [False, True])
def test_a_rewrite_and_its_revert_pass(shop, message, functions, other_work):
    shop.commit("Rewrite", {STEPS: module("rewritten", functions).replace(">", "<").replace("value", "amount")})
    shop.commit(message, {STEPS: module("step")})
    if other_work:
        shop.commit("Tune", {STEPS: module("step") + "limit = 1\n"})
    assert outcome(gate(shop)) == ([], ["gone", "gone"])


def test_a_revert_of_released_work_is_a_change(shop):
    shop.commit("Rewrite", {STEPS: module("rewritten")})
    shop.tag("v1.1.0")
    shop.commit('Revert "Rewrite"', {STEPS: module("step")})
    assert outcome(gate(shop)) == ([shop.sha()], [])


@pytest.mark.parametrize("elsewhere", ["", "limit = 1\n"])
@pytest.mark.parametrize("checks", [1, 40])
def test_a_check_that_one_change_replaced_and_the_next_deleted_is_not_cleared_as_gone(shop, checks, elsewhere):
    weaker = "".join(f"    if user.level == {n}:\n        warn(user.level, {n})\n" for n in range(checks))
    replaced = shop.sha(shop.commit("Replace the check", {ENGINE: PAY.replace(CHECK, weaker)}))
    shop.commit("Drop the warnings", {ENGINE: PAY.replace(CHECK, "") + elsewhere})
    assert replaced in outcome(gate(shop, percentile=1))[0]
    document = review(shop)
    assert document["probability"] > 0 and ENGINE in [place["path"] for place in document["places"]]


def test_a_change_whose_lines_another_rewrote_leaves_that_one_to_answer(shop):
    shop.commit("Rewrite", {STEPS: module("second")})
    shop.commit("Rewrite again", {STEPS: module("third")})
    assert outcome(gate(shop)) == ([shop.sha()], ["gone"])
