"""HRDsAttack (Ran et al., 2023): one T5 that answers a question for each field."""
