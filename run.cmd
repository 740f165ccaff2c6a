@echo off
rem Sets up if need be, then runs `annotator` with the given arguments.
setlocal
if not defined PYTHON (where py >nul 2>nul && set "PYTHON=py" || set "PYTHON=python")
"%PYTHON%" "%~dp0packaging\bootstrap.py" run %*
