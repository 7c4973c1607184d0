"""Whether a branch has an upstream commit, and whether the commit concerns it."""

import pytest

from support.maintaining import CART, Maintained, functions, shas


@pytest.fixture
def shop(repo):
    return Maintained(repo)


def lists(shop, **options):
    document = shop.backports(all_rows=True, **options)
    return shas(document["missing"]), {row["sha"]: row["as"] for row in document["present"]}


def test_each_commit_to_product_code_is_in_one_list(shop):
    taken, missing = shop.fix(1), shop.fix(2)
    feature = shop.edit("main", "Add coupons", write={"src/coupon.py": functions("coupon")})
    of_feature = shop.edit("main", "fix: wrong coupon", "rate + 3", "rate - 3", path="src/coupon.py")
    shop.edit("main", "fix: a typo", write={"README.md": "Shop\n"})
    copy = shop.pick(taken, "-x")
    document = shop.backports(all_rows=True)
    assert shas(document["missing"]) == [missing, feature]
    assert [(row["sha"], row["as"]) for row in document["present"]] == [(taken, copy)]
    (row,) = document["not_affected"]
    assert row["sha"] == of_feature and feature[:10] in row["why"]
    assert shas(shop.backports()["missing"]) == [missing]


@pytest.mark.parametrize(
    "message",
    [
        "Mend it\n\n(cherry picked from commit {sha})",
        "Mend it\n\nBackport of {short}.",
        "Mend it\n\n[ Upstream commit {sha} ]",
        "Mend it\n\ncommit {sha} upstream.",
        "Backport PR #41: totals",
        "Mend it\n\nChange-Id: I0123456789abcdef",
    ],
)
def test_an_adapted_backport_is_known_by_its_message(shop, message):
    fix = shop.fix(1, "fix: wrong total (#41)\n\nChange-Id: I0123456789abcdef")
    copy = shop.edit("stable", message.format(sha=fix, short=fix[:9]), "price * rate + 1", "old_rounding(price, rate)")
    assert lists(shop) == ([], {fix: copy})


def test_a_plain_pick_and_a_reworded_one_are_known(shop):
    plain, reworded = shop.fix(1), shop.fix(4)
    copies = {plain: shop.pick(plain), reworded: shop.fix(4, "Round to whole cents", "stable")}
    assert lists(shop) == ([], copies)


def test_a_squash_of_several_backports_holds_each(shop):
    fixes = [shop.fix(1), shop.edit("main", "fix: a note twice", "    order.note_cart(total, 3)\n", ""), shop.fix(5)]
    fixes.append(shop.edit("main", "fix: no order", "def cart_7(order):\n", "def cart_7(order):\n    check(order)\n"))
    missing = shop.fix(6)
    shop.on("stable", "cherry-pick", "-n", *fixes)
    squash = shop.on("stable", "commit", "-qm", "Bring over this month's work")
    assert lists(shop) == ([missing], dict.fromkeys(fixes, squash))


def test_the_same_subject_on_another_change_is_no_backport(shop):
    fix = shop.fix(1, "fix: a crash in the cart when the order is empty")
    shop.edit("stable", "fix: a crash in the cart when the order is empty", "price * rate + 6", "price * rate + 60")
    assert lists(shop) == ([fix], {})


def test_a_common_line_that_another_backport_brought_is_no_backport(shop):
    def guard(number):
        head = f"def cart_{number}(order):\n"
        return shop.edit("main", f"fix: no order {number}", head, f"{head}    require_an_order(order)\n")

    taken, missing = guard(1), guard(5)
    copy = shop.pick(taken, "-x")
    assert lists(shop) == ([missing], {taken: copy})


@pytest.mark.parametrize("how", ["git", "by hand"])
def test_a_reverted_backport_is_missing_until_it_is_applied_again(shop, how):
    fix = shop.fix(1)
    copy = shop.pick(fix, "-x")
    if how == "git":
        revert = shop.on("stable", "revert", "--no-edit", copy)
    else:
        revert = shop.edit("stable", "Go back to plain totals", "round_cents(price * rate + 1)", "price * rate + 1")
    (row,) = shop.backports()["missing"]
    assert row["sha"] == fix and any(revert[:10] in reason for reason in row["reasons"])
    shop.on("stable", "revert", "--no-edit", revert)
    assert lists(shop)[0] == []


def test_a_fix_that_was_made_on_the_branch_and_picked_or_merged_forward_is_not_missing(shop):
    picked, merged = shop.fix(1, branch="stable"), shop.fix(3, branch="stable")
    forward = shop.pick(picked, "-x", branch="main")
    assert lists(shop) == ([], {forward: picked})
    shop.on("main", "merge", "--no-edit", merged)
    missing = shop.fix(6)
    assert lists(shop)[0] == [missing]


def test_a_fix_in_a_file_that_upstream_renamed_is_found_under_the_branchs_name(shop):
    shop.git("mv", CART, "src/basket.py")
    shop.edit("main", "Rename the cart")
    fixes = [shop.edit("main", f"fix: total {n}", f"rate + {n}", f"rate - {n}", path="src/basket.py") for n in (1, 4)]
    shop.edit("stable", "Mend it", "rate + 4", "rate - 4")
    document = shop.backports()
    (row,) = document["missing"]
    assert (row["sha"], row["lines"], row["applies"]) == (fixes[0], [{"path": CART, "line": 12, "end_line": 12}], True)
    assert shas(document["present"]) == [fixes[1]]


def test_a_fix_of_code_that_upstream_moved_to_a_new_file_concerns_the_branch(shop):
    whole = functions("cart")
    shop.edit(
        "main", "Split the cart", write={CART: functions("cart", 6), "src/rest.py": whole[len(functions("cart", 6)) :]}
    )
    fix = shop.edit("main", "fix: wrong total", "rate + 7", "rate - 7", path="src/rest.py")
    (row,) = shop.backports()["missing"]
    assert (row["sha"], row["lines"][0]["path"], row["applies"]) == (fix, CART, False)


def test_a_named_cause_decides_whether_the_bug_is_on_the_branch(shop):
    cause = shop.edit("main", "Allow refunds", write={"src/refund.py": functions("refund")})
    fix = shop.fix(1, f"Handle refunds in totals\n\nFixes: {cause[:12]}")
    assert shas(shop.backports()["not_affected"]) == [fix]
    shop.pick(cause, "-x")
    assert [(row["sha"], row["follows"]) for row in shop.backports()["missing"]] == [(fix, cause)]


def test_a_fix_is_of_no_concern_once_upstream_reverts_it_or_the_branch_drops_the_code(shop):
    reverted = shop.fix(1)
    revert = shop.on("main", "revert", "--no-edit", reverted)
    of_dropped = shop.edit("main", "fix: a value", "= 3\n", "= 33\n", path="src/parser.py")
    shop.on("stable", "rm", "-q", "src/parser.py")
    shop.on("stable", "commit", "-qm", "Drop the parser")
    document = shop.backports(all_rows=True)
    assert (document["missing"], shas(document["not_affected"])) == ([], [of_dropped, revert, reverted])
