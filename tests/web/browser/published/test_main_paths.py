"""The main tests of the served app, as they are, against a published folder."""

import pytest

from tests.web.browser import (
    test_bestiary,
    test_builder,
    test_editor,
    test_effects_and_checks,
    test_fight,
    test_forecast,
    test_picking,
    test_play,
    test_undo,
)

pytestmark = pytest.mark.npm

tracker, page = test_fight.tracker, test_effects_and_checks.page

test_rolling_a_character = test_builder.test_bean_me_is_rolled_swapped_and_leeched
test_picking = test_picking.test_picks_in_the_builder_outlast_a_reload_and_follow_the_scores
test_checks = test_play.test_numbers_explain_and_checks_show_their_chance_first
test_stale_forms = test_play.test_a_change_from_elsewhere_keeps_what_is_typed_and_is_not_overwritten
test_odds = test_play.test_odds_follow_the_typing_into_the_address
test_files = test_play.test_files_go_down_and_up
test_analysis = test_play.test_a_game_is_set_up_generated_in_and_optimized
test_editing_rules = test_editor.test_a_game_is_written_stored_and_revised
test_follow_ups = test_effects_and_checks.test_faces_are_typed_and_the_roll_is_pushed
test_an_attack = test_fight.test_an_attack_is_three_taps_with_its_chance_shown_first
test_ticks = test_fight.test_ticks_survive_a_search_and_a_group_and_clear_on_use
test_a_workbook = test_bestiary.test_the_sheet_and_header_are_chosen_and_bad_rows_skipped
test_a_forecast = test_forecast.test_sides_are_picked_a_long_run_is_stopped_and_the_fight_begins
test_undoing = test_undo.test_undoing_a_character_asks_and_they_can_always_be_restored
