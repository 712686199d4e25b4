"""The verbs that open files of any format, such as load, diff, review and history."""
