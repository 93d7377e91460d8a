"""The default engine, which serves every codebook. Start at `engine`.

`events.find_events` takes an article through these steps:

1. `person_anchors` or `town_anchors` finds the anchors: whoever or wherever an event may hang on.
2. `filling` proposes an event for each anchor and predicts its fields. It asks `questions` of a
   pretrained reader, and takes candidates from `stated_values`, `option_values` and `tag_values`.
3. `grouping` joins the proposals that tell of one event.

Then `calibration` makes the suggestion, and says which of its values are sure.

Every choice is made by a small fitted model of `heads`, asked through `predicting` and refitted by
`fitting`. `proposals` has the records that the steps pass on.
"""
