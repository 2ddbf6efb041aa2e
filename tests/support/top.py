def rows(text, key="name"):
    """The figures of each process, by "name" or "pid", from the top down. A dash is None."""
    return {row[key]: [None if word == "-" else float(word)
                       for word in re.findall(r"[\d.]+|-", row["figures"])]
            for row in ROW.finditer(text)}
