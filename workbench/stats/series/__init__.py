"""Many runs in order: since when is a problem slower? docs/series.md has the method.

Times are logarithms throughout, in arrays with a row per problem, a column per run, and NaN where there is none.
"""
