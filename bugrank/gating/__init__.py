"""The verdict on judged changes: the policy, the sign-offs and the replay."""
