sources: context
instructions: |
  The better answer does what the question asks, exactly and completely. Then weigh whether it is correct, and agrees with
  any sources; then whether it is clear. Length, confidence and polish are worth nothing in themselves.
