# Adds up gcovr's CSV report by folder. A folder's row includes its subfolders.
BEGIN { FS = "," }

function count(folder) {
    lines[folder] += $2; lines_run[folder] += $3
    branches[folder] += $5; branches_taken[folder] += $6
}

function share(part, whole) {
    return whole ? sprintf("%.1f%%", 100 * part / whole) : "-"
}

function row(folder) {
    return sprintf("%-24s %7d %8s %9d %8s", folder, lines[folder],
                   share(lines_run[folder], lines[folder]), branches[folder],
                   share(branches_taken[folder], branches[folder]))
}

NR > 1 {
    count("total")
    depth = split($1, names, "/")
    count(names[1])
    if (depth > 2)
        count(names[1] "/" names[2])
}

END {
    printf "%-24s %7s %8s %9s %8s\n", "folder", "lines", "covered", "branches", "covered"
    fflush()
    for (folder in lines)
        if (folder != "total")
            print row(folder) | "LC_ALL=C sort"
    close("LC_ALL=C sort")
    print row("total")
}
