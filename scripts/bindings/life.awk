# What examples/simulation.rs should show after `generations`: "BLUE GREEN RED" for each pixel, the top row first.
BEGIN {
    rows = 80; columns = 160; scale = 4; noise = 1
    # A dead border lies around the grid.
    pitch = columns + 2
    for (y = 1; y <= rows; y++) for (x = 1; x <= columns; x++) {
        born[y * pitch + x] = noise % 3 == 0
        noise = noise * 48271 % 2147483647
    }
    for (generation = 0; generation <= generations; generation++) {
        for (y = 1; y <= rows; y++) for (at = y * pitch + 1; at <= y * pitch + columns; at++) {
            alive[at] = born[at]
            heat[at] = alive[at] ? 255 : heat[at] > 15 ? heat[at] - 15 : 0
        }
        for (y = 1; y <= rows; y++) for (at = y * pitch + 1; at <= y * pitch + columns; at++) {
            around = alive[at - 1] + alive[at + 1]
            for (x = at - 1; x <= at + 1; x++) around += alive[x - pitch] + alive[x + pitch]
            born[at] = around == 3 || (around == 2 && alive[at])
        }
    }
    for (y = rows * scale - 1; y >= 0; y--) for (x = 0; x < columns * scale; x++) {
        h = heat[(int(y / scale) + 1) * pitch + int(x / scale) + 1]
        print h == 255 ? "255 255 255" : int(h / 8) + 40 " " int(h / 4) + 12 " " h
    }
}
