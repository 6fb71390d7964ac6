import gc
from importlib import import_module

from django.core.wsgi import get_wsgi_application

from idcurate import home

home.set_up()
application = get_wsgi_application()
# Loaded before the server forks, the views are shared, and no first request waits for them.
import_module("idcurate.urls")
gc.freeze()
