"""What is learned from tunes, each model beside its training."""
