from django.core.wsgi import get_wsgi_application

from idcurate import home

home.set_up()
application = get_wsgi_application()
