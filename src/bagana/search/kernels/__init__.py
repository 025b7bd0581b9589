"""The compiled parts of the searches and the sampler, and the arrays that they work on."""
