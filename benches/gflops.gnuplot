# Draws docs/gflops.svg from what benches/sweep printed. Run it from the project's root.
set terminal svg size 760,420 font "sans-serif,13" background "white"
set output "docs/gflops.svg"
set datafile separator ","
set key outside right top autotitle columnhead
set logscale x 2
set logscale y 10
set xlabel "side of the square product"
set ylabel "GFLOP/s, resident"
set grid
plot for [column=2:8] "docs/gflops.csv" using 1:column with linespoints linewidth (column == 2 ? 3 : 1.5) \
    dashtype (column >= 3 && column <= 5 ? 2 : 1) pointtype 7 pointsize 0.5
