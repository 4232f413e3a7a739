"""The purpose and what follows it: speeds, quality, trades, the star, the plot and Home."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget
from support import quants, standins
from support.command_line import ask

from gguf_planner.core.quality import CREDIT, Quality
from gguf_planner.core.units import GIB, format_rate
from gguf_planner.machines.options import MachineOptions
from gguf_planner.runtimes.plan import Speed
from gguf_planner.system.folders import config_folder
from gguf_planner.ui import words
from gguf_planner.ui.desktop.about import AboutDialog
from gguf_planner.ui.grid.tab import GridTab
from gguf_planner.ui.plan.controls import Controls

SMALL = MachineOptions(gpus=("RTX 3060 12GB",), ram=32 * GIB)
REPOSITORY = "example/Qwen3-8B-GGUF"


@pytest.fixture
def served(hubs):
    return quants.publish(hubs.root, REPOSITORY, "qwen3-8b-q4_k_m", ("Q2_K", "Q4_K_M", "Q8_0"))


@pytest.fixture
def small_model(served):
    return served / "Qwen3-8B-Q4_K_M.gguf"


def wish(shown, purpose, users=1):
    shown.source.purpose.choices[purpose].trigger()
    shown.source.purpose.users.setValue(users)
    return shown.settle()


def starred(shown):
    return [row.title for row in shown.source.repository.quants.rows if row.starred]


def test_the_plan_follows_the_purpose_which_the_window_alone_remembers(launch, small_model):
    shown, machine = launch(small_model), ("--gpu=RTX 4090", "--ram=64")
    usual = ask("fit", small_model, *machine)["flags"]
    speed = wish(shown, "documents", users=2).state.answer.speed
    printed = ask("estimate", small_model, "--offload=auto", "--purpose=documents", "--users=2", *machine)
    assert shown.state.command == printed["command"] and "-np 2" in printed["command"]
    said = shown.text(shown.plan.result.headline)
    assert f"prompt ≈ {format_rate(speed.prompt)} tokens/s" in said and speed.depth == 24000
    assert f"first token ≈ {format_rate(speed.first_token)} s" in said and "tokens/s each" in said
    assert "32,768 tokens" in said and f"GPU room for {shown.state.advice.crowd.users} users, ≈" in said
    assert shown.plan.result.confidence.chip.text() not in said
    assert ask("fit", small_model, *machine)["flags"] == usual
    assert "Long documents  ·  2 users" in launch(small_model).source.purpose.accessibleName()


@pytest.mark.parametrize("stored", ["", ', "purpose": "poetry", "users": -3'])
def test_settings_with_no_purpose_or_a_wrong_one_open_as_chat(launch, small_model, stored):
    config_folder().mkdir(parents=True, exist_ok=True)
    (config_folder() / "settings.json").write_text(f'{{"version": 1, "margin": 1024{stored}}}')
    state = launch(small_model).state
    assert (state.wish, state.settings.margin) == (("chat", 1), 1024)


def test_the_purpose_and_the_users_can_be_set_by_keyboard(launch, small_model):
    shown = launch(small_model)
    control = shown.source.purpose
    for keys in (("Down", "Down", "Return"), ("Up", "Up", "Up", "Esc")):
        control.menu().popup(QPoint(20, 20))
        control.menu().setActiveAction(None)
        for key in keys:
            QTest.keyClick(
                control.menu().focusWidget() or control.menu(), getattr(Qt.Key, f"Key_{key}".replace("Esc", "Escape"))
            )
    assert shown.settle().state.wish == ("agent", 3) and not control.menu().isVisible()


def test_flags_written_for_one_purpose_do_not_stay_for_the_next(launch, small_model):
    shown = wish(launch(small_model, "--jinja"), "agent", users=2)
    shown.click("Find best flags")
    assert "-np 2" in shown.settle().state.flags_text
    assert wish(shown, "chat").state.flags_text == "--jinja"


def test_a_typed_flag_that_a_trade_changed_is_the_planners_from_then_on(launch, small_model):
    shown = wish(launch(small_model, "--jinja -ngl 5 -ub 16"), "agent")
    shown.plan.result.headline.trade.apply.click()
    assert "-ngl 37" in shown.settle().state.flags_text
    assert wish(shown, "chat").state.flags_text == "--jinja"


def test_a_context_that_was_written_for_one_purpose_does_not_stay_for_the_next(launch, small_model):
    shown = launch(small_model, "--runtime lm-studio")
    shown.click("Find best flags")
    assert shown.settle().state.answer.estimate.context == 8192
    assert wish(shown, "agent").state.answer.estimate.context == 40960


def test_a_typed_context_stays_however_the_plan_spells_it(launch, small_model):
    shown = launch(small_model, "-c 0")
    shown.click("Find best flags")
    shown.settle()
    assert wish(shown, "documents").state.flags_text == "-c 40960"


def test_only_the_typed_patterns_of_an_override_outlast_a_plan(launch, tmp_path):
    model = standins.write("qwen3-30b-a3b-q4_k_m", tmp_path / "model.gguf")
    shown = launch(model, "-ot token_embd=CPU", SMALL)
    shown.click("Find best flags")
    assert "exps" in shown.settle().state.flags_text
    assert wish(shown, "agent").state.flags_text == "-ot token_embd=CPU"


def test_a_context_that_is_chosen_is_each_users(launch, small_model):
    shown = wish(launch(small_model), "chat", users=4)
    chooser = shown.plan.controls.choosers[0]
    chooser.activated.emit(chooser.findText("4k each"))
    assert shown.settle().state.answer.context_per_user == 4096


def test_a_repository_opens_on_the_star_which_the_grid_shares(launch, served):
    shown = launch(REPOSITORY, "", SMALL)
    assert [shown.state.subject.quant] == starred(shown) == ["Q8_0"]
    assert [row.subtitle.split()[-1] for row in shown.source.repository.quants.rows] == ["~Poor", "Good", "Lossless"]
    assert CREDIT in shown.text(shown.source)
    about = AboutDialog(shown.context)
    about.show()
    assert CREDIT in shown.text(about)
    about.close()
    tab = shown.shell.show_tab(GridTab)
    wish(shown, "agent")
    board = tab.builder.board
    assert starred(shown) == [board.recommendation.cell.quant] != ["Q8_0"]
    assert board.recommendation.cell.speed.depth > 20_000


@pytest.mark.parametrize(("source", "flags"), [(f"{REPOSITORY}:Q4_K_M", ""), (None, f"llama-server -hf {REPOSITORY}")])
def test_a_named_quant_and_a_commands_default_outrank_the_star(launch, served, source, flags):
    shown = launch(source, flags, SMALL)
    assert (shown.state.subject.quant, starred(shown)) == ("Q4_K_M", ["Q8_0"])


def test_an_upward_trade_tells_its_speed_and_quality(launch, small_model):
    shown = launch(small_model, options=SMALL)
    rows = [shown.plan.result.headline.trade, *shown.plan.result.trades.rows]
    assert tuple(row.trade for row in rows) == shown.state.advice.trades
    [better] = [row for row in rows if row.trade.quant]
    assert "tokens/s" in better.effect.text() and "Good → Lossless" in better.effect.text()
    better.apply.click()
    assert shown.settle().plan.result.model.quality.text() == "Quality: Lossless"


def test_a_slow_placement_is_told_unasked(launch, small_model):
    shown = launch(small_model, "-ngl 10")
    trade = shown.plan.result.headline.trade
    assert "times as long" in trade.sentence.text() and "same quality" in trade.effect.text()
    trade.apply.click()
    assert shown.settle().state.answer.verdict.placement == "gpu"


def test_best_flags_are_not_written_while_a_typed_flag_is_in_the_way(launch, qwen):
    typed = "-ngl 3"
    shown = launch(qwen, typed, MachineOptions(gpus=SMALL.gpus, ram=14 * GIB))
    shown.click("Find best flags")
    assert shown.settle().state.flags_text == typed and "is in the way" in shown.text()
    assert shown.plan.result.headline.trade.sentence.text().startswith("Without -")
    shown.click("Apply", shown.plan.result.headline)
    assert shown.settle().state.answer.verdict.fits


def test_the_plot_sets_quality_against_speed_and_opens_a_quant(launch, small_model):
    shown = launch(small_model)
    canvas = shown.plan.result.plot.canvas
    poor, good, lossless = map(canvas.place_of, canvas.dots)
    assert poor.x() > good.x() > lossless.x() and poor.y() > good.y() > lossless.y()
    assert not canvas.grab().isNull()
    QTest.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=poor.toPoint())
    assert shown.settle().state.subject.quant == "Q2_K"
    canvas.setFocus()
    shown.press("Up")
    assert canvas.accessibleDescription().startswith("Q4_K_M")
    shown.press("Return")
    assert shown.settle().state.subject.quant == "Q4_K_M"


def test_home_can_be_reached_again_and_follows_the_purpose(launch, small_model):
    shown = wish(launch(small_model), "embeddings")
    shown.press("Ctrl+0")
    picks = shown.settle().plan.welcome.suggestions
    assert picks.isVisible() and not shown.plan.result.isVisible()
    assert picks.rows and all("Embeddings" in row.subtitle for row in picks.rows)
    wish(shown, "chat")
    assert picks.rows and not any("Embeddings" in row.subtitle for row in picks.rows)
    alone = picks.rows
    assert wish(shown, "chat", users=8).plan.welcome.suggestions.rows not in ((), alone)
    shown.click("Back to the plan")
    assert shown.plan.result.isVisible() and shown.plan.command.isVisible()


@pytest.mark.parametrize("gpus", [("RTX 3060 12GB",), ("2x RTX 3060 12GB", "RTX 3060 Ti")])
def test_the_smallest_window_shows_the_verdict_the_best_trade_and_the_chosen_bars(launch, qwen, gpus):
    shown = launch(qwen, "-c 32768", MachineOptions(gpus=gpus, ram=64 * GIB))
    shown.window.resize(1000, 650)
    result, view = shown.settle().plan.result, shown.plan.page.viewport()
    bars = result.modes.cards[shown.state.mode].bars
    shown.until(lambda: view.height() < 450 and bars.mapTo(view, bars.rect().bottomLeft()).y() < view.height())
    assert bars.isVisible() and result.headline.trade.isVisible() and shown.plan.command.copy.isVisible()


def test_a_drafts_gain_is_a_range_and_a_small_loss_is_not_called_none(qapp):
    assert words.generating(Speed(generate=30, prompt=900, drafted=(36.2, 61))) == "≈ 36–61 tokens/s"
    assert "a little lower" in words.quality_change(Quality(relative_loss=0.8), Quality(relative_loss=1.2))


def test_a_plan_that_aborts_is_not_told_to_take_a_smaller_model(launch, tmp_path):
    shown = launch(standins.write("phi-4-q4_k_m", tmp_path / "m.gguf"), "-ctk q8_0 -ctv q8_0")
    assert ("Use -ctv f16" in shown.text(), "smaller model" in shown.text()) == (True, False)


def test_home_names_the_star_of_a_repository_that_has_been_opened(launch, hubs):
    shown = launch(options=SMALL)
    pick = next(pick for pick in shown.state.suggestions if pick.title == "Gemma 4 12B")
    uncatalogued = ("Q3_K_XL", "Q4_K_M", "Q4_K_L", "Q5_K_S")
    quants.publish(hubs.root, pick.source.removeprefix("hf://"), "gemma-4-12b-q4_k_m", uncatalogued)
    shown.context.source.open(pick.source)
    assert starred(shown.settle()) == ["Q5_K_S"] != [pick.cell.quant]
    size, requests = shown.state.variant.bytes, len(hubs.requests)
    shown.context.advice.go_home()
    pick = next(pick for pick in shown.settle().state.suggestions if pick.title == "Gemma 4 12B")
    assert (pick.summary.endswith("Q5_K_S"), pick.bytes, len(hubs.requests)) == (True, size, requests)


def listed(shown):
    return {row.title: row.subtitle.partition(" · ")[2] for row in shown.source.repository.quants.rows}


def test_the_list_marks_a_guessed_band_until_the_grid_has_read_the_header(launch, hubs):
    quants.publish(hubs.root, REPOSITORY, "qwen3-8b-q4_k_m", ("Q3_K_XL", "Q4_K_M"))
    shown = launch(f"{REPOSITORY}:Q4_K_M")
    assert listed(shown) == {"Q3_K_XL": "~Good", "Q4_K_M": "Good"}
    assert "~ Judged from the file's size" in shown.text(shown.source)
    shown.shell.show_tab(GridTab)
    assert listed(shown.settle()) == {"Q3_K_XL": "Reduced", "Q4_K_M": "Good"}
    assert "~" not in shown.text(shown.source)


def test_a_folders_quants_are_judged_by_their_own_headers(launch, tmp_path):
    folder = quants.publish(tmp_path, "Model-GGUF", "qwen3-8b-q4_k_m", ("Q2_K", "Q3_K_XL"))
    assert listed(launch(folder / "Model-Q2_K.gguf"))["Q3_K_XL"] == "Reduced"
    offered = ask("fit", folder / "Model-Q2_K.gguf", "--gpu=RTX 4090", "--ram=64")["suggestions"][0]
    assert (offered["quant"], offered["quality"]["band"]) == ("Q3_K_XL", "reduced")


def test_a_cache_that_harms_the_family_is_in_no_menu_and_the_grid_warns_of_a_typed_one(launch, tmp_path):
    shown = launch(quants.publish(tmp_path, "Model-GGUF", "qwen2.5-7b-q4_k_m", ("Q4_K_M", "Q8_0")))
    grid = shown.shell.show_tab(GridTab)
    shown.settle()
    for menu in (shown.plan.findChild(Controls).choosers[1], grid.footer.cache):
        assert {menu.itemText(index) for index in range(menu.count())} - {"bf16"} == {"f16", "q8_0"}
    shown.context.flags.replace("-ctk q4_0 -ctv q4_0")
    assert "ruin the output" in shown.settle().text(grid)


def test_the_star_stays_in_view_in_a_long_list(launch, tmp_path):
    shown = launch(quants.publish(tmp_path, "Model-GGUF", "qwen3-8b-q4_k_m", tuple(quants.MANY)))
    rows = shown.source.repository.quants
    assert rows.rows[rows.currentIndex().row()].starred and rows.verticalScrollBar().value()
    assert rows.viewport().rect().contains(rows.visualRect(rows.currentIndex()))


def test_the_list_says_why_it_has_no_star(launch, tmp_path):
    shown = launch(quants.publish(tmp_path, "Model-GGUF", "llama-3.3-70b-q4_k_m", ("Q4_K_M", "Q6_K")))
    assert not starred(shown) and "A smaller model would serve better" in shown.text(shown.source)


@pytest.mark.parametrize("slots", [1, 2])
def test_users_beyond_the_slots_wait_and_take_no_context(small_model, slots):
    answer = ask("fit", small_model, "--gpu=RTX 4090", "--ram=64", "--users=4", f"--flags=-np {slots}")
    assert answer["context_per_user"] == 8192
    assert f"It serves {slots} of the 4 users at a time" in answer["verdict"]


def test_a_turn_that_the_context_cuts_short_is_told_as_it_is_timed(launch, small_model):
    shown = wish(launch(small_model, "-c 4096"), "agent")
    tips = [widget.toolTip() for widget in shown.plan.result.headline.findChildren(QWidget)]
    assert any("too short for its usual turn. This one reads 809 new tokens" in tip for tip in tips)
