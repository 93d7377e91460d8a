"""The pretrained networks, and what they make of an article.

`reader` is the way in, and caches every result. `pretrained` names the networks, and `runner` runs
them on the `device`. `marks` reads with the fine-tuned `adapters`. Only `runner`, `device` and
`adapters` import torch.
"""
